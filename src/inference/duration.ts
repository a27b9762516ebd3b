/** How long an analysis takes on this thread. It is timed under shuffled labels, so nothing is learnt about the real ones. */
import { mean } from "../numeric/vector.ts";
import { type Analysis, createAnalysis } from "./analysis.ts";
import { crossValidate, fitFolds, leadingScore } from "./cross-validate.ts";
import type { Fold } from "./design.ts";
import type { Plan } from "./plan.ts";

/** How many folds are fitted, and how many inner folds of each. */
interface Sample {
  folds: number;
  inner: number;
}

/** Later folds can reuse sums from the first, so it takes two to tell. */
const SMALLEST: Sample = { folds: 2, inner: 2 };
const BUDGET_SECONDS = 0.9;
const ROUND_SECONDS = BUDGET_SECONDS / 6;
/** The engine optimises by counting calls, so whole labellings reach their speed after so many, however slow the machine. */
const WARMING_LABELLINGS = 50;

export const seconds = (): number => performance.now() / 1000;

/** The fold with its first few inner folds, and how many times longer the whole of it takes, once it has been fitted. */
function shortened({ training, ...rest }: Fold, count: number): { fold: Fold; factor(): number } {
  let factor = 1;
  function inner(): ReturnType<typeof training.inner> {
    const all = training.inner();
    factor = (all.length / (all[0].twin ? 2 : 1) + 1) / (Math.min(all.length, count) + 1);
    return all.slice(0, count).map((fold) => ({ ...fold, twin: undefined }));
  }
  return { fold: { ...rest, training: { ...training, inner } }, factor: () => factor };
}

/** One labelling's time, from its first folds. The real labels' folds also give probabilities. */
function extrapolate(analysis: Analysis, permutation: number, sample: Sample, isObserved = false): number {
  const { design, plan } = analysis;
  let last = seconds();
  const folds = design.split(design.labels(permutation));
  const splitting = seconds() - last;
  const needsAll = plan.combine?.protocol === "published";
  const count = needsAll ? folds.length : sample.folds;
  const tried = folds.slice(0, count).map((fold) => shortened(fold, sample.inner));
  const times: number[] = [];
  last = seconds();
  for (const _ of fitFolds(
    analysis,
    tried.map(({ fold }) => fold),
    permutation,
    !isObserved,
  )) {
    const taken = seconds() - last;
    times.push(taken * tried[times.length].factor());
    last += taken;
    if (taken > BUDGET_SECONDS && !needsAll) break;
  }
  return splitting + times[0] + (folds.length - 1) * mean(times.slice(times.length > 1 ? 1 : 0));
}

function timeWhole(analysis: Analysis, permutation: number): number {
  const start = seconds();
  crossValidate(analysis, permutation).forEach(leadingScore);
  return seconds() - start;
}

/** A sample that takes about `room` times as long. Inner folds come first, as they are the least like their outer fold. */
function enlarged({ folds, inner }: Sample, room: number, everyInner: number): Sample {
  const more = Math.max(inner, Math.min(everyInner, Math.floor(inner * room)));
  return { folds: Math.floor((folds * room * inner) / more), inner: more };
}

/** The seconds for the real labels, which also pay for probabilities and label-free work, and for each permutation. */
export function timeLabellings(plan: Plan, cacheBytes: number): { observed: number; permuted: number } {
  const start = seconds();
  const analysis = createAnalysis(plan, cacheBytes);
  const isPast = (share: number): boolean => seconds() - start > share * BUDGET_SECONDS;
  const everyInner = analysis.design.split(plan.target.values)[0].training.inner().length;
  let permutation = 1;
  let sample: Sample | undefined = SMALLEST;
  const round = (): number =>
    sample ? extrapolate(analysis, ++permutation, sample) : timeWhole(analysis, ++permutation);

  // The engine optimises the code meanwhile. A sample's first round does the label-free work of its folds.
  const cold = extrapolate(analysis, permutation, SMALLEST, true);
  while (!isPast(0.5)) {
    const began = seconds();
    const estimate = round();
    const room = ROUND_SECONDS / (seconds() - began);
    if (!sample || room < 2) continue;
    sample = estimate < ROUND_SECONDS ? undefined : enlarged(sample, room, everyInner);
    round();
  }
  while (!sample && permutation < WARMING_LABELLINGS && !isPast(2.5)) round();
  const until = seconds() + BUDGET_SECONDS / 2;
  const estimates = [round()];
  while (sample ? !isPast(1) : seconds() < until) estimates.push(round());
  const permuted = mean(estimates);
  const warm = sample && isPast(2) ? cold : extrapolate(createAnalysis(plan, 0), ++permutation, SMALLEST, true);
  return { observed: Math.max(permuted, Math.min(cold, warm)), permuted };
}
