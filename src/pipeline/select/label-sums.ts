import { type RowPanels, residentPanels } from "../../numeric/row-panels.ts";
import { type RowSum, rowSums, type SumOptions } from "../../numeric/row-sums.ts";
import { mean } from "../../numeric/vector.ts";
import type { Space } from "../space.ts";
import type { SelectionLesson } from "./selector.ts";

/** Σx², Σx, and Σ b x for each basis vector b of the labels, for every column, over some labelled rows. */
interface Totals {
  labelOfRow: Map<number, number>;
  /** What is taken from a continuous label, so that its mean costs no precision. */
  centre: number;
  sums?: Float32Array[];
}

/** How to reach a lesson's totals: what to add to which start. */
export interface SumPlan extends SumOptions {
  rows: number[];
  sums: RowSum[];
  centre: number;
}

/** The label itself, or with more than two classes an indicator of each. */
export function labelBasis(labels: ArrayLike<number>, classes: number, centre: number): number[][] {
  if (classes <= 2) return [Array.from(labels, (label) => label - centre)];
  return Array.from({ length: classes }, (_, k) => Array.from(labels, (label) => Number(label === k)));
}

const labelsByRow = ({ rows, labels }: SelectionLesson): Map<number, number> =>
  new Map(Array.from(rows, (row, i) => [row, labels[i]]));

const noTotals = ({ labels, classes }: SelectionLesson): Totals => ({
  labelOfRow: new Map(),
  centre: classes ? 0 : mean(labels),
});

const panelsOf = ({ space, reuse }: SelectionLesson): RowPanels | undefined =>
  reuse?.lease && residentPanels(space.features(), reuse.lease);

/** From some totals to those of `wanted`, which has either more rows than they have, or fewer. */
function planFrom({ labelOfRow, centre, sums }: Totals, wanted: Map<number, number>, lesson: SelectionLesson): SumPlan {
  const [sign, more, fewer] = wanted.size > labelOfRow.size ? [1, wanted, labelOfRow] : [-1, labelOfRow, wanted];
  const rows = [...more.keys()].filter((row) => !fewer.has(row));
  const signs = rows.map(() => sign);
  const labels = rows.map((row) => more.get(row) as number);
  const basis = labelBasis(labels, lesson.classes, centre).map((values) => ({ weights: values.map((b) => sign * b) }));
  return {
    rows,
    sums: [{ weights: signs, squared: true }, { weights: signs }, ...basis],
    centre,
    starts: sums,
    panels: panelsOf(lesson),
  };
}

/** `into` is space to write over: fresh memory costs more than the sums do. */
function moved(from: Totals, labelOfRow: Map<number, number>, lesson: SelectionLesson, into?: Totals): Totals {
  const plan = planFrom(from, labelOfRow, lesson);
  const sums = rowSums(lesson.space.features(), plan.rows, plan.sums, plan, into?.sums?.slice());
  return { labelOfRow, centre: from.centre, sums };
}

/** What the folds of one family share, or without a family the inner folds of one training set. */
interface Shared {
  /** Of every row that has trained in the family so far. Two folds make that everyone. */
  pool?: Totals;
  latest?: { enclosing: SelectionLesson; totals: Totals };
}

const sharedBy = new WeakMap<object, Map<Space, Shared>>();

function sharedOf(outer: SelectionLesson): Shared {
  const owner = outer.reuse?.family ?? outer;
  return sharedBy.getOrInsertComputed(owner, () => new Map()).getOrInsert(outer.space, {});
}

function pooledTotals(outer: SelectionLesson, shared: Shared): Totals {
  const { pool = noTotals(outer) } = shared;
  if (!outer.reuse?.family || outer.rows.every((row) => pool.labelOfRow.has(row))) return pool;
  shared.pool = moved(pool, new Map([...pool.labelOfRow, ...labelsByRow(outer)]), outer, pool);
  return shared.pool;
}

/** A fold subtracts its few held-out rows from the totals of a larger set, which the folds beside it share. */
export function planSums(lesson: SelectionLesson): SumPlan {
  const enclosing = lesson.reuse?.enclosing;
  const outer = enclosing ?? lesson;
  const shared = sharedOf(outer);
  if (enclosing && shared.latest?.enclosing !== enclosing) {
    const totals = moved(pooledTotals(outer, shared), labelsByRow(outer), outer, shared.latest?.totals);
    shared.latest = { enclosing, totals };
  }
  const from = shared.latest?.enclosing === outer ? shared.latest.totals : pooledTotals(outer, shared);
  return planFrom(from, labelsByRow(lesson), lesson);
}
