import { predict } from "../../src/index.ts";
import { type Stream, stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import type { ModelResult } from "../../src/results/types.ts";
import type { MetricName } from "../../src/stats/held-out.ts";
import { analyse, checksOf, fixed, percent, type Section } from "../section.ts";
import { replicate, times } from "./data.ts";
import { createIrregularPopulation, groups, type Population, repeatedRows, severity } from "./populations.ts";

const LEAST_COVERAGE = 0.92;
/** The truth is measured on this many times the study's people. */
const NEW_PEOPLE = 20;
const LEAVE_ONE_OUT = { validation: { leave_out: "participant_id" } };

const addOutliers =
  (rate: number, size: number) =>
  (value: number, random: Stream): number =>
    value + (random.uniform() < rate ? size : 0);
/** Student's t with 3 degrees of freedom. */
const drawHeavyTailed = (latent: number, random: Stream): number =>
  latent / Math.sqrt(mean(times(3, () => random.normal() ** 2)));
const drawRowCount = (random: Stream): number => (random.uniform() < 0.1 ? 8 : 1);

const populations: Record<string, Population> = {
  "Noise, 20 + 20 people": groups(20, 20, 20, 0),
  "A weak effect, 20 + 20": groups(20, 20, 20, 1.2),
  "A strong effect, 20 + 20": groups(20, 20, 20, 3),
  "Unequal groups, 12 + 36": groups(12, 36, 20, 1.8),
  "Leave one out, 20 + 20": groups(20, 20, 20, 1.5, LEAVE_ONE_OUT),
  "Leave one out, noise": groups(20, 20, 20, 0, LEAVE_ONE_OUT),
  "Two rows a person, 15 + 15": repeatedRows(30, 20, 2),
  "Regression on noise, 40": severity(40, 20, 0),
  "Regression, a weak effect, 40": severity(40, 20, 0.6),
  "Regression, 40": severity(40, 20, 1.2),
  "A rare class, 6 + 54": createIrregularPopulation(60, 2, { prevalence: 0.1 }),
  "One or eight rows a person, 15 + 15": createIrregularPopulation(30, 2, { prevalence: 0.5, drawRowCount }),
  "Regression, one or eight rows, 30": createIrregularPopulation(30, 1.5, { drawRowCount }),
  "Log-normal target, log SD 0.5, 30": createIrregularPopulation(30, 0, {
    drawTarget: (latent) => Math.exp(latent / 2),
  }),
  "Log-normal target, log SD 1, 60": createIrregularPopulation(60, 1.2, { drawTarget: Math.exp }),
  "Target from t with 3 df, 60": createIrregularPopulation(60, 1.2, { drawTarget: drawHeavyTailed }),
  "Half of the scores 0, 40": createIrregularPopulation(40, 1.2, { drawTarget: (latent) => Math.max(0, latent) }),
  "Heteroscedastic errors, 60": createIrregularPopulation(60, 1.2, {
    drawTarget: (latent, random) => latent + (Math.exp(latent / 2) * random.normal()) / 2,
  }),
  "1% of feature values at 10 SD, 60": createIrregularPopulation(60, 1.2, { transformFeature: addOutliers(0.01, 10) }),
  "5% of targets at 6 SD, 100": createIrregularPopulation(100, 1.2, { drawTarget: addOutliers(0.05, 6) }),
  "2% of targets at 10 SD, 40": createIrregularPopulation(40, 1.2, { drawTarget: addOutliers(0.02, 10) }),
};

interface Coverage {
  metric: MetricName;
  /** The cross-validated estimate's mean over the data sets. */
  expected: number;
  /** How often a study's interval held that. */
  ofExpected: number;
  /** How often it held the value that the study's own final model reached on new people. */
  ofFinalModel: number;
  /** How often the interval of an external validation, of the study's size, held that value. */
  ofExternal: number;
}

export async function coverageOf(
  name: string,
  population: Population,
  options: { sets: number; seed: number },
): Promise<Coverage[]> {
  let set = 0;
  const trials = await replicate(
    name,
    options,
    (random) => population(random, 1),
    async (study) => {
      const { models, model } = await analyse(study);
      const random = stream(options.seed, "new people", name, set++);
      const validate = async (scale: number): Promise<ModelResult | undefined> => {
        const { samples, target, sources } = population(random, scale);
        return (await predict(model, { samples, target, sources, permutations: 0 }, { jobs: 1 })).results?.models.x;
      };
      const onNewPeople = (await validate(NEW_PEOPLE))?.metrics ?? {};
      return { ...models.x, onNewPeople, external: (await validate(1))?.intervals ?? {} };
    },
  );
  return (Object.keys(trials[0].intervals) as MetricName[]).map((metric) => {
    const covering = (
      truthOf: (trial: (typeof trials)[0]) => number,
      kind: "intervals" | "external" = "intervals",
    ): number =>
      mean(
        trials.map((trial) => {
          const [lower, upper] = trial[kind][metric] ?? [Number.NaN, Number.NaN];
          return Number(lower <= truthOf(trial) && truthOf(trial) <= upper);
        }),
      );
    const expected = mean(trials.map(({ metrics }) => metrics[metric] as number));
    const getFinalScore = ({ onNewPeople }: (typeof trials)[0]): number => onNewPeople[metric] as number;
    const [ofFinalModel, ofExternal] = [covering(getFinalScore), covering(getFinalScore, "external")];
    return { metric, expected, ofExpected: covering(() => expected), ofFinalModel, ofExternal };
  });
}

export const coverage: Section = {
  header: [
    "Population",
    "Metric",
    "Its mean",
    "Covers the mean",
    "Lowest of any metric",
    "Covers the final model",
    "Lowest of any metric",
    "External validation",
    "Lowest of any metric",
  ],
  checks: checksOf(populations, async (name, population, { sets = 300, seed }) => {
    const all = await coverageOf(name, population, { sets, seed });
    const leading = all.find(({ metric }) => ["balanced_accuracy", "rmse"].includes(metric)) as Coverage;
    const kinds = ["ofExpected", "ofFinalModel", "ofExternal"] as const;
    const shares = kinds.flatMap((kind) => {
      const [lowest] = all.toSorted((a, b) => a[kind] - b[kind]);
      return [percent(leading[kind]), `${percent(lowest[kind])} (\`${lowest.metric}\`)`];
    });
    return [
      {
        cells: [name, `\`${leading.metric}\``, fixed(leading.expected, 2), ...shares],
        holds: all.every((result) => kinds.every((kind) => result[kind] >= LEAST_COVERAGE)),
      },
    ];
  }),
};
