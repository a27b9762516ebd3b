import { groupIndices } from "../../src/numeric/vector.ts";
import type { Study } from "../../src/study/study.ts";
import { analyse, checksOf, fixed, type Section } from "../section.ts";
import { features, isPatient, people, replicate, times } from "./data.ts";
import { conditions, groups, type Population, repeatedRows } from "./populations.ts";

const BINS = [0.2, 0.4, 0.6, 0.8, 1];
const LARGEST_ERROR = 0.05;
const ONE_REPEAT = { validation: { folds: 5, repeats: 1 } };
const UNBALANCED = { ...ONE_REPEAT, model: { balance: false } };

export const threeSources =
  (combine: Study["combine"]): Population =>
  (random) => {
    const samples = people(30, 30);
    const sources = times(3, (k) => [`x${k}`, features(random, samples, 20, (sample) => 0.2 * k * isPatient(sample))]);
    return { samples, target: "y", sources: Object.fromEntries(sources), combine, ...ONE_REPEAT };
  };

const populations: Record<string, Population> = {
  "GP, noise": groups(30, 30, 20, 0, ONE_REPEAT),
  "GP, 20 features": groups(30, 30, 20, 1.8, ONE_REPEAT),
  "GP, 1000 features": groups(30, 30, 1000, 4, ONE_REPEAT),
  "GP, 15 + 45 people": groups(15, 45, 20, 1.8, ONE_REPEAT),
  "GP, 15 + 45 people, `balance: false`": groups(15, 45, 20, 1.8, UNBALANCED),
  "GP, 15 + 45 people, `balance: false`, 1000 features": groups(15, 45, 1000, 4, UNBALANCED),
  "GP, noise, after selecting 20 of 1000": groups(30, 30, 1000, 0, {
    ...ONE_REPEAT,
    select: { method: "t-test", keep: 20 },
  }),
  "LDA, 80 + 80 people, 20 features": groups(80, 80, 20, 1.8),
  "LDA, 80 + 80 people, 400 features": groups(80, 80, 400, 2.5),
  "Two rows a person": repeatedRows(30, 20, 2),
  "Two conditions within people, in blocks": conditions(10, 2, 4, 100, 2.5),
  "Two conditions within people, noise": conditions(10, 2, 4, 100, 0),
  "Four conditions within people": conditions(15, 4, 1, 100, 3),
  "`combine: tree`": threeSources("tree"),
  "`combine: mean`": threeSources("mean"),
  "`combine: logistic`": threeSources("logistic"),
};

interface Bin {
  weight: number;
  predicted: number;
  observed: number;
}

/** Held-out probabilities of all the data sets, in bins. The classes weigh as the probabilities assume. */
export async function reliabilityOf(
  name: string,
  population: Population,
  options: { sets: number; seed: number },
): Promise<(Bin | undefined)[]> {
  let isBalanced = true;
  const studies = await replicate(
    name,
    options,
    (random) => population(random, 1),
    async (study) => {
      const { predictions, sources } = await analyse(study);
      isBalanced = Object.values(sources)[0].settings.model.balance !== false;
      return predictions.filter(({ model }) => model === (study.combine ? "combined" : "x"));
    },
  );
  const all = studies.flat();
  const classes = groupIndices(all.length, (i) => all[i].observed);
  const rows = all.map(({ probability, observed, extra }) => ({
    p: (extra?.probability_patient ?? probability) as number,
    y: isPatient({ y: observed as string }),
    weight: 1 / (isBalanced ? classes.size * (classes.get(observed)?.length ?? 0) : all.length),
  }));
  const bins = groupIndices(rows.length, (i) => BINS.findIndex((top) => rows[i].p <= top));
  return BINS.map((_, bin) => {
    const members = bins.get(bin)?.map((i) => rows[i]);
    if (!members) return undefined;
    const total = (measure: (row: (typeof rows)[0]) => number): number =>
      members.reduce((sum, row) => sum + row.weight * measure(row), 0);
    const weight = total(() => 1);
    return { weight, predicted: total(({ p }) => p) / weight, observed: total(({ y }) => y) / weight };
  });
}

export const calibrationError = (bins: (Bin | undefined)[]): number =>
  bins.reduce((sum, bin) => sum + (bin ? bin.weight * Math.abs(bin.predicted - bin.observed) : 0), 0);

export const probabilities: Section = {
  header: ["Model and data", ...BINS.map((top, k) => `${BINS[k - 1] ?? 0}–${top}`), "Mean error"],
  checks: checksOf(populations, async (name, population, { sets = 100, seed }) => {
    const bins = await reliabilityOf(name, population, { sets, seed });
    const shown = bins.map((bin) =>
      bin && bin.weight >= 0.01 ? `${fixed(bin.predicted, 2)} → ${fixed(bin.observed, 2)}` : "",
    );
    const error = calibrationError(bins);
    return [{ cells: [name, ...shown, fixed(error)], holds: error <= LARGEST_ERROR }];
  }),
};
