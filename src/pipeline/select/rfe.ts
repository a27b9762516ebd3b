import { type Matrix, meanDiagonal, zeros } from "../../numeric/matrix.ts";
import { withScratch } from "../../numeric/scratch.ts";
import { sum, where } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { projectionsOf } from "../importance.ts";
import { decisionsOf, type Learnt } from "../learn.ts";
import type { Amount } from "../settings.ts";
import { type Space, withColumns } from "../space.ts";
import { type ColumnStore, columnStoreOf } from "./column-store.ts";
import { countOf, listedCuts, type SelectionLesson, type Selector } from "./selector.ts";
import { Survivors } from "./survivors.ts";

const DEFAULT_STEP = "20%";
const MOST_ROUNDS = 10_000;
/** Each thread holds a copy of the features: this is 1 GiB of them. */
const MOST_VALUES = 2 ** 28;

/** The count after each round, from `width` down to the last of `stops`, pausing at each of the others. */
function schedule(width: number, steps: Amount[], stops: number[]): number[] {
  const counts = [width];
  for (const stop of stops) {
    for (let count = counts.at(-1) as number; count > stop; counts.push(count)) {
      count = Math.max(stop, count - countOf(steps[Math.min(counts.length, steps.length) - 1], count));
    }
  }
  if (counts.length <= MOST_ROUNDS) return counts;
  throw new InputError({
    code: "too-large",
    key: "select",
    message: `rfe takes up to ${MOST_ROUNDS} rounds, and this step makes ${counts.length} of ${width} features`,
    remedy: "Use a larger `step`, such as 20%.",
  });
}

function dropWeakest(learnt: Learnt, survivors: Survivors, count: number): Int32Array {
  const decisions = decisionsOf(learnt);
  if (decisions[0].basis === "samples")
    return survivors.dropByProjection(projectionsOf(learnt), learnt.linear.rows, count);
  return survivors.dropByValue(
    new Float32Array(survivors.count).map((_, j) => sum(decisions.map(({ coefficients }) => coefficients[j] ** 2))),
    count,
  );
}

/** Gives the survivors' Gram matrix after each round in turn, from the columns that it dropped. */
function shrinkingGram(store: ColumnStore, rows: number, survivors: Survivors): (dropped: Int32Array) => Matrix {
  function gramOf(columns: Int32Array): Matrix {
    const own = zeros(rows, rows);
    store.addGram(own, columns);
    return own;
  }
  let [gram, fresh]: Matrix[] = [];
  return (dropped) => {
    const subtracts = dropped.length < survivors.count;
    if (subtracts) {
      fresh ??= store.wholeGram();
      const before = (gram ?? fresh).data;
      gram = gramOf(dropped);
      for (let i = 0; i < before.length; i++) gram.data[i] = before[i] - gram.data[i];
    }
    // Subtraction leaves the rounding error of the larger matrix, so start afresh before that can matter.
    if (!subtracts || meanDiagonal(gram) < meanDiagonal(fresh) / 16) gram = fresh = gramOf(survivors.columns());
    return gram;
  };
}

/** The space that is left at each of the `wanted` counts. */
function eliminate(lesson: SelectionLesson, counts: number[], wanted: Set<number>): Map<number, Space> {
  const parent = lesson.space;
  if (parent.rows * parent.width > MOST_VALUES) {
    throw new InputError({
      code: "too-large",
      message: `rfe takes up to ${MOST_VALUES} values, and this is ${parent.rows} rows × ${parent.width} features`,
      remedy: "Put a filter before it, such as { method: t-test, keep: 10% }.",
    });
  }
  const history: Int32Array[] = [];
  function leftAfter(rounds: number): Int32Array {
    const isDropped = new Uint8Array(parent.width);
    for (const dropped of history.slice(0, rounds)) for (const column of dropped) isDropped[column] = 1;
    return where(parent.width, (j) => !isDropped[j]);
  }
  const store = columnStoreOf(parent.features(), lesson.reuse?.lease);
  let space: Space = { ...parent, gram: store.wholeGram };
  const spaces = new Map([[parent.width, space]]);
  withScratch(() => {
    const survivors = new Survivors(store, parent.width);
    const gramWithout = shrinkingGram(store, parent.rows, survivors);
    let learnt: Learnt | undefined;
    for (let round = 1; round < counts.length; round++) {
      learnt = lesson.learn(space, learnt);
      const dropped = dropWeakest(learnt, survivors, survivors.count - counts[round]);
      history.push(dropped);
      // A learner that has turned to the features themselves has no more use for their Gram matrix.
      const gram = decisionsOf(learnt)[0].basis === "samples" ? gramWithout(dropped) : undefined;
      const { count, few } = survivors;
      space = withColumns(parent, count, () => few ?? leftAfter(round), gram && (() => gram));
      if (wanted.has(space.width)) spaces.set(space.width, space);
    }
  });
  return spaces;
}

/** Recursive feature elimination (Guyon et al. 2002), by the weights or the sensitivity of the study's own model. */
export const rfe: Selector = {
  keys: ["keep", "step", "floor"],
  tasks: ["classification", "regression"],
  stage(settings, width) {
    const steps = [settings.step ?? DEFAULT_STEP].flat() as Amount[];
    const { keep, floor = 1 } = settings;
    const whole = schedule(width, steps, [floor]);
    // A fixed step ends on whatever is left over, not on a last round that leaves a single feature.
    if (settings.floor === undefined && typeof steps.at(-1) === "number" && whole.length > 1) {
      if ((whole.at(-2) as number) <= (steps.at(-1) as number)) whole.pop();
    }
    const cuts = keep === undefined ? whole.reverse().map((count) => ({ keep: count })) : listedCuts(settings, width);
    return {
      cuts,
      ignoresEnclosing: true,
      select(lesson, wanted) {
        const sizes = cuts.map((cut) => countOf(cut.keep as Amount, lesson.space.width));
        const fewest = Math.min(...wanted.map((index) => sizes[index]));
        const stops = sizes.filter((size) => size >= fewest).sort((a, b) => b - a);
        const counts = schedule(lesson.space.width, steps, stops);
        const spaces = eliminate(lesson, counts, new Set(wanted.map((index) => sizes[index])));
        return wanted.map((index) => spaces.get(sizes[index]) as Space);
      },
    };
  },
};
