import type { Task } from "../../models/settings.ts";
import { selectColumns } from "../../numeric/features.ts";
import { addGram, byRows } from "../../numeric/gram.ts";
import { largestInBands } from "../../numeric/largest.ts";
import { lazy } from "../../numeric/lazy.ts";
import { type Matrix, zeros } from "../../numeric/matrix.ts";
import { fQuantile } from "../../stats/distributions.ts";
import { countClasses } from "../../stats/priors.ts";
import { type Space, withColumns } from "../space.ts";
import { columnStoreOf } from "./column-store.ts";
import { type Cut, countOf, listedCuts, type SelectionLesson, type Selector, type Stage } from "./selector.ts";
import { withStrengths } from "./strength.ts";

const DEFAULT_KEEP = "10%";
const [COARSE_STEP, FINE_STEP] = [0.1, 0.02];

/** A statistic, and the strength (see `withStrengths`) that goes with each of its absolute values. */
interface Statistic {
  relative: boolean;
  strengthAt(value: number, lesson: SelectionLesson): number;
  valueAt(strength: number, lesson: SelectionLesson): number;
}

function degreesOfFreedom({ labels, classes }: SelectionLesson): [number, number] {
  const groups = Math.max(2, classes);
  return [groups - 1, labels.length - groups];
}

const f: Statistic = {
  relative: true,
  strengthAt(value, lesson) {
    const [between, within] = degreesOfFreedom(lesson);
    return 1 / (1 + within / (value * between));
  },
  valueAt(strength, lesson) {
    const [between, within] = degreesOfFreedom(lesson);
    return (strength * within) / (Math.max(1e-7, 1 - strength) * between);
  },
};

const t: Statistic = {
  relative: true,
  strengthAt: (value, lesson) => f.strengthAt(value ** 2, lesson),
  valueAt: (strength, lesson) => Math.sqrt(f.valueAt(strength, lesson)),
};

const r: Statistic = { relative: true, strengthAt: (value) => value ** 2, valueAt: Math.sqrt };

const reciprocalSizes = ({ labels, classes }: SelectionLesson): number =>
  countClasses(labels, classes).reduce((sum, count) => sum + 1 / count, 0);

const difference: Statistic = {
  relative: false,
  strengthAt: (value, lesson) => value ** 2 / reciprocalSizes(lesson),
  valueAt: (strength, lesson) => Math.sqrt(strength * reciprocalSizes(lesson)),
};

/** Never none: where no feature passes, the strongest is kept. */
function countPassing(strengths: Float32Array, cut: Cut, statistic: Statistic, lesson: SelectionLesson): number {
  const { keep = strengths.length, threshold, share, p } = cut;
  const limits: number[] = [];
  if (threshold !== undefined) limits.push(statistic.strengthAt(threshold, lesson));
  if (p !== undefined) limits.push(f.strengthAt(fQuantile(1 - p, ...degreesOfFreedom(lesson)), lesson));
  if (share !== undefined) {
    let highest = 0;
    for (let j = 0; j < strengths.length; j++) if (strengths[j] > highest) highest = strengths[j];
    limits.push(statistic.strengthAt(share * statistic.valueAt(highest, lesson), lesson));
  }
  let passing = limits.length ? 0 : strengths.length;
  const limit = Math.max(...limits);
  if (limits.length) for (let j = 0; j < strengths.length; j++) if (strengths[j] >= limit) passing++;
  return Math.max(1, Math.min(passing, countOf(keep, strengths.length)));
}

/** Spaces of ever more columns, each of whose Gram matrices adds one band's to the last. */
function nestedSpaces({ space: parent, reuse }: SelectionLesson, bands: Int32Array[]): Space[] {
  // Both ways give the same bits.
  const store = reuse?.lease && (() => columnStoreOf(parent.features(), reuse.lease));
  let [width, before] = [0, (): Matrix => zeros(parent.rows, parent.rows)];
  return bands.map((band, k) => {
    const previous = before;
    before = lazy(() => {
      const gram = { ...previous(), data: previous().data.slice() };
      if (store) store().addGram(gram, band);
      else addGram(gram, byRows(selectColumns(parent.features(), band)));
      return gram;
    });
    width += band.length;
    const columns = (): Int32Array => new Int32Array(bands.slice(0, k + 1).flatMap((part) => [...part])).sort();
    return withColumns(parent, width, k ? columns : () => band, before);
  });
}

function filterStage(statistic: Statistic, cuts: Cut[]): Stage {
  return {
    cuts,

    select(lesson, wanted) {
      const { counts, sizes, bands } = withStrengths(lesson, statistic.relative, (strengths) => {
        const counts = wanted.map((index) => countPassing(strengths, cuts[index], statistic, lesson));
        const sizes = [...new Set(counts)].sort((a, b) => a - b);
        return { counts, sizes, bands: largestInBands(strengths.byteOffset, strengths.length, sizes) };
      });
      const spaces = nestedSpaces(lesson, bands);
      return counts.map((count) => spaces[sizes.indexOf(count)]);
    },
  };
}

const withShares = (cuts: Cut[], highest: number, step: number, count: number): Cut[] =>
  Array.from({ length: count }, (_, k) => Number((highest - k * step).toFixed(2)))
    .filter((share) => share >= 0)
    .flatMap((share) => cuts.map((cut) => ({ ...cut, share })));

function filter(statistic: Statistic, tasks: Task[]): Selector {
  return {
    keys: statistic.relative ? ["keep", "threshold", "p"] : ["keep", "threshold"],
    tasks,
    stage(settings, width) {
      const { keep, threshold, p } = settings;
      const cuts = listedCuts(
        { ...settings, keep: keep ?? ((threshold ?? p) === undefined ? DEFAULT_KEEP : undefined) },
        width,
      );
      if (threshold !== "search") return filterStage(statistic, cuts);
      return {
        ...filterStage(statistic, withShares(cuts, 1 - COARSE_STEP, COARSE_STEP, 10)),
        around: (cut) => filterStage(statistic, withShares([cut], (cut.share as number) + 4 * FINE_STEP, FINE_STEP, 9)),
      };
    },
  };
}

export const tTest = filter(t, ["classification", "regression"]);
export const fTest = filter(f, ["classification", "regression"]);
export const correlation = filter(r, ["classification", "regression"]);
export const meanDifference = filter(difference, ["classification"]);
