/** Runs an experiment on every generated design, and judges the outcomes. */
import { stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import type { Study } from "../../src/study/study.ts";
import { checksOf, percent, type Row, type Section } from "../section.ts";
import { type Design, describeDesign, generateDesigns, PLAIN_DESIGN } from "./factors.ts";
import { type Experiment, LEVEL, type Outcomes } from "./outcomes.ts";
import { simulateNullStudy, testStudy } from "./run-experiment.ts";

const DESIGN_COUNT = 60;
/** Each design has four tests. Valid ones then give a miss in at most one whole run in twenty (Bonferroni). */
const MISS_PROBABILITY = 0.05 / (4 * DESIGN_COUNT);
/** A textbook test whose own false positives are this improbable does not apply to the design. */
const LIBERAL_REFERENCE_PROBABILITY = 0.01;
const MIN_COVERAGE = 0.92;
const MIN_POWER_RATIO = 0.9;

type Results = Pick<Outcomes, "falsePositives" | "coverage" | "power">;

const computeRate = (events: boolean[]): number => mean(events.map(Number));

/** Whether an exact one-sided binomial test puts the rate above `level` at `missProbability`. */
export function isLiberal(rejections: boolean[], level = LEVEL, missProbability = MISS_PROBABILITY): boolean {
  const [setCount, rejectionCount] = [rejections.length, rejections.filter(Boolean).length];
  let [logMass, below] = [setCount * Math.log1p(-level), 0];
  for (let k = 0; k < rejectionCount; k++) {
    below += Math.exp(logMass);
    logMass += Math.log(((setCount - k) * level) / ((k + 1) * (1 - level)));
  }
  return 1 - below < missProbability;
}

/** The interval with the lowest coverage. */
function findLowestCoverage({ coverage }: Results): [name: string, rate: number] | undefined {
  return Array.from(coverage, ([name, events]): [string, number] => [name, computeRate(events)]).sort(
    (a, b) => a[1] - b[1],
  )[0];
}

const computePowers = (power: Results["power"]): number[] =>
  (["ours", "reference"] as const).map((test) => computeRate(power.map((pair) => pair[test])));

const formatPowers = (power: Results["power"]): string =>
  power.length ? computePowers(power).map(percent).join(" / ") : "";

const splitBySign = (power: Results["power"]): Results["power"][] =>
  [0, 1].map((parity) => power.filter((_, set) => set % 2 === parity));

function createRow(title: string, outcomes: Outcomes): Row {
  const { falsePositives, coverage, referenceName, referenceFalsePositives } = outcomes;
  const isReferenceLiberal = isLiberal(referenceFalsePositives, LEVEL, LIBERAL_REFERENCE_PROBABILITY);
  const power = isReferenceLiberal ? [] : outcomes.power;
  const referenceCell = isReferenceLiberal
    ? `${referenceName}, which is liberal: ${percent(computeRate(referenceFalsePositives))}`
    : referenceName;
  const [lowest, [ours, reference]] = [findLowestCoverage(outcomes), computePowers(power)];
  return {
    cells: [
      title,
      Array.from(falsePositives.values(), (events) => percent(computeRate(events))).join(" / "),
      lowest ? `${percent(lowest[1])} (${lowest[0]})` : "",
      outcomes.power.length ? referenceCell : "",
      ...splitBySign(outcomes.power).map(formatPowers),
    ],
    holds:
      ![...falsePositives.values()].some((events) => isLiberal(events)) &&
      !(lowest && lowest[1] < MIN_COVERAGE) &&
      !(ours < MIN_POWER_RATIO * reference),
    data: { falsePositives, coverage, power },
  };
}

/** Pooling the designs shows an excess of false positives that is too small for any one of them. */
function summarise(rows: Row[]): Row[] {
  const all = rows.map(({ data }) => data as Results);
  const falsePositives = [...new Set(all.flatMap((results) => [...results.falsePositives.keys()]))].map((test): Row => {
    const byDesign = all.flatMap((results) =>
      results.falsePositives.has(test) ? [results.falsePositives.get(test) as boolean[]] : [],
    );
    const highest = Math.max(...byDesign.map(computeRate));
    return {
      cells: [`False positives, ${test}`, byDesign.length, percent(computeRate(byDesign.flat())), percent(highest)],
      holds: !isLiberal(byDesign.flat()),
    };
  });
  const covered = all.filter(({ coverage }) => coverage.size > 0);
  const powered = all.filter(({ power }) => power.length > 0);
  const ratios = powered.map(({ power }) => computePowers(power)).map(([ours, reference]) => ours / reference);
  const coverageCells = [
    "Coverage",
    covered.length,
    percent(computeRate(covered.flatMap(({ coverage }) => [...coverage.values()].flat()))),
    percent(Math.min(...covered.map((results) => findLowestCoverage(results)?.[1] as number))),
  ];
  const powerRows = ["positive", "negative"].map((sign, parity) => ({
    cells: [
      `Power / the reference's, ${sign} effects`,
      powered.length,
      formatPowers(powered.flatMap(({ power }) => splitBySign(power)[parity])),
      "",
    ],
  }));
  const ratioCells = ["Ratio of the powers", powered.length, percent(mean(ratios)), percent(Math.min(...ratios))];
  return [
    ...falsePositives,
    ...(covered.length ? [{ cells: coverageCells }] : []),
    ...(powered.length ? [...powerRows, { cells: ratioCells }] : []),
  ];
}

export function createGeneratedSection(name: string, experiment: Experiment, designSeed: number): Section {
  const designs = generateDesigns(DESIGN_COUNT, designSeed).map((design, index) => [
    `${index + 1}. ${describeDesign(design)}`,
    design,
  ]);
  return {
    header: [
      "Design",
      "False positives",
      "Lowest coverage",
      "Reference",
      "Power / the reference's, positive",
      "Negative",
    ],
    checks: checksOf<Design>(Object.fromEntries(designs), async (title, design, { sets = 200, seed }) => [
      createRow(title, await experiment(design, sets, (set) => stream(seed, name, title, set))),
    ]),
    summary: { header: ["Measure", "Designs", "Pooled", "Worst design"], summarise },
  };
}

/** Studies that are wrong on purpose, to show that the simulation can tell. */
export const CONTROLS: Record<string, [design: Design, mistake: Partial<Study>]> = {
  "Age is not declared": [{ ...PLAIN_DESIGN, task: "regression", confoundCount: 1 }, { confounds: undefined }],
  "Site is not declared": [{ ...PLAIN_DESIGN, sites: "confounds", peopleCount: 80 }, { confounds: undefined }],
  "`group_by: false` with families": [
    { ...PLAIN_DESIGN, task: "regression", structure: "families", peopleCount: 80 },
    { validation: { folds: 3, repeats: 1, group_by: false } },
  ],
  "`block_by: false` with blocks": [
    { ...PLAIN_DESIGN, structure: "blocks" },
    { validation: { leave_out: "run", block_by: false } },
  ],
};

export const controls: Section = {
  header: ["Control", "False positives"],
  checks: checksOf(CONTROLS, async (title, [design, mistake], { sets = 200, seed }) => {
    const rejections: boolean[] = [];
    for (let set = 0; set < sets; set++) {
      const study = simulateNullStudy(design, stream(seed, "controls", title, set));
      rejections.push((await testStudy({ ...study, ...mistake })).isSignificant);
    }
    return [{ cells: [title, percent(computeRate(rejections))], holds: isLiberal(rejections) }];
  }),
};
