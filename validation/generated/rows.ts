/** The simulated samples table of a design, with the noise that its rows share. */
import type { Stream } from "../../src/numeric/random.ts";
import { ranks } from "../../src/stats/descriptive.ts";
import { times } from "../simulated/data.ts";
import type { Design } from "./factors.ts";

export const FEATURE_COUNT = 10;
export const SITE_COUNT = 4;
/** A design with k confounds has the first k. `sex` is categorical, and `age` acts along a curve. */
export const CONFOUNDS = ["age", "volume", "sex", "motion", "education"] as const;
/** The correlation between two rows of a person, or two members of a family. */
const INTRACLASS_CORRELATION = 0.6;
const AUTOCORRELATION = 0.8;
const [RUN_COUNT, BLOCK_COUNT, BLOCK_LENGTH] = [4, 8, 4];

export interface SimulatedRow {
  person: number;
  /** Rows of different clusters are independent: the family, the person, or the block. */
  cluster: number;
  /** The visit, or the run. */
  occasion: number;
  site: number;
  /** One value for each of CONFOUNDS. */
  confounds: number[];
  /** 0 or 1, or the continuous target. */
  target: number;
  /** Two columns to relate predictions to. Both follow the target and the confounds. */
  related: [number, number];
  /** Standard normal, and correlated within clusters. */
  noise: number[];
}

export const computeAgeEffect = (age: number): number => age + 0.3 * age ** 2;

/** `shared` and a fresh standard normal value, mixed to the intraclass correlation. */
const drawCorrelated = (random: Stream, shared: number): number =>
  Math.sqrt(INTRACLASS_CORRELATION) * shared + Math.sqrt(1 - INTRACLASS_CORRELATION) * random.normal();

/** Gives a standard normal value the design's distribution, with mean 0 and (but for outliers) variance 1. */
export function shapeNoise({ noise }: Design, value: number, random: Stream): number {
  if (noise === "outliers") return random.uniform() < 0.02 ? 6 * value : value;
  if (noise === "normal") return value;
  const logSd = 0.75;
  return Math.expm1(logSd * value - logSd ** 2 / 2) / Math.sqrt(Math.expm1(logSd ** 2));
}

/** 1 for the highest `fraction` of the values. */
function dichotomise(values: number[], fraction: number): number[] {
  return Array.from(ranks(values), (rank) => Number(rank > (1 - fraction) * values.length));
}

function simulatePeople(design: Design, peopleCount: number, random: Stream): SimulatedRow[] {
  const hasFamilies = design.structure === "families";
  const people: SimulatedRow[] = [];
  const errors: number[][] = [];
  for (let cluster = 0; people.length < peopleCount; cluster++) {
    const site = design.sites === "none" ? 0 : cluster % SITE_COUNT;
    const shared = times(FEATURE_COUNT + 4, () => random.normal());
    const size = hasFamilies ? Math.min(1 + random.below(3), peopleCount - people.length) : 1;
    for (let member = 0; member < size; member++) {
      const [age, ...values] = shared.map((value) => (hasFamilies ? drawCorrelated(random, value) : value));
      const confounds = [
        age + 0.4 * (site - 1.5) * Number(design.sites !== "none"),
        random.normal(),
        random.below(2),
        random.normal(),
        random.normal(),
      ];
      errors.push(values.splice(0, 3));
      people.push({
        person: people.length,
        cluster,
        occasion: 0,
        site,
        confounds,
        target: 0,
        related: [0, 0],
        noise: values,
      });
    }
  }
  const computeNuisance = ({ confounds, site }: SimulatedRow): number =>
    confounds
      .slice(0, design.confoundCount)
      .reduce((total, value, k) => total + (k ? 0.25 * value : 0.5 * computeAgeEffect(value)), 1.2 * (site % 2));
  const isRegression = design.task === "regression";
  const liabilities = people.map(
    (person, i) => computeNuisance(person) + (isRegression ? shapeNoise(design, errors[i][0], random) : errors[i][0]),
  );
  const targets = isRegression ? liabilities : dichotomise(liabilities, design.minorityFraction);
  const related = [1, 2].map((k) => {
    const values = people.map((person, i) => 0.5 * computeNuisance(person) + 0.4 * targets[i] + errors[i][k]);
    return design.related === "groups" ? dichotomise(values, design.minorityFraction) : values;
  });
  return people.map((person, i) => ({ ...person, target: targets[i], related: [related[0][i], related[1][i]] }));
}

/** The target at each of a person's visits. */
function listVisitTargets({ structure, task }: Design, { target }: SimulatedRow, random: Stream): number[] {
  if (structure === "conditions") return random.shuffle([0, 1]);
  if (structure === "visits") return [target, target, target];
  // Patients come back more often.
  const visitCount = 1 + random.below(target > 0.5 ? 4 : 2);
  const converts = structure === "converters" && visitCount > 1 && random.uniform() < 0.1;
  const firstTarget = task === "regression" ? target - 0.2 : 1 - target;
  return times(visitCount, (visit) => (converts && visit === 0 ? firstTarget : target));
}

/** One person's runs of blocks in random order, with AR(1) noise. `scale` multiplies the number of runs. */
function simulateBlocks({ minorityFraction }: Design, scale: number, random: Stream): SimulatedRow[] {
  return times(scale * RUN_COUNT, (run) => {
    let noise = times(FEATURE_COUNT, () => random.normal());
    const advance = (): number[] => {
      noise = noise.map((value) => AUTOCORRELATION * value + Math.sqrt(1 - AUTOCORRELATION ** 2) * random.normal());
      return noise;
    };
    const targets = random.shuffle(times(BLOCK_COUNT, (block) => Number(block < minorityFraction * BLOCK_COUNT)));
    return targets.flatMap((target, block) => {
      // Rest volumes separate the blocks.
      times(4, advance);
      const cluster = run * BLOCK_COUNT + block;
      return times(BLOCK_LENGTH, (): SimulatedRow => {
        return { person: 0, cluster, occasion: run, site: 0, confounds: [], target, related: [0, 0], noise: advance() };
      });
    });
  }).flat();
}

/** `scale` multiplies the size of the study. */
export function simulateRows(design: Design, scale: number, random: Stream): SimulatedRow[] {
  if (design.structure === "blocks") return simulateBlocks(design, scale, random);
  const people = simulatePeople(design, scale * design.peopleCount, random);
  if (design.structure === "independent" || design.structure === "families") return people;
  return people.flatMap((person) =>
    listVisitTargets(design, person, random).map((target, occasion) => {
      return { ...person, occasion, target, noise: person.noise.map((value) => drawCorrelated(random, value)) };
    }),
  );
}
