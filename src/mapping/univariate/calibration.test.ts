import { expect, test } from "vitest";
import { analysePlan, computeTextbookP, simulateStudy, testTable } from "../../../test/support/untidy-designs.ts";
import { box, planOf, smoothNoise } from "../../../test/support/voxel-studies.ts";
import { stream } from "../../numeric/random.ts";
import { mean } from "../../numeric/vector.ts";
import { clustersOf, summariseContrast } from "./findings.ts";

const DATA_SETS = Number(process.env.BRAINFOLD_NULL_DATA_SETS ?? 100);
const PEOPLE = 20;
const mask = box(8);
const group = (person) => (person < 8 ? "a" : "b");

/** Each gives one person's rows. `shift` is a real effect that the test must not mistake for its own. */
const designs = {
  "one-sample": { settings: { test: "one-sample" }, rows: () => [{ target: 0 }] },
  "two-sample": { rows: (person) => [{ target: group(person) }] },
  "two-sample with several rows a person": {
    rows: (person) => Array(1 + (person % 3)).fill({ target: group(person) }),
  },
  "two-sample within sites": {
    validation: { permute_within: "site" },
    rows: (person) => [
      {
        target: group(person),
        site: `s${Number(person < 2 || person > 11)}`,
        shift: person < 2 || person > 11 ? 1 : 0,
      },
    ],
  },
  paired: { rows: () => [{ target: "a" }, { target: "b" }] },
  "matched pairs": {
    settings: { test: "paired" },
    validation: { leave_out: "pair" },
    rows: (person) => [{ target: "ab"[person % 2], pair: `p${person >> 1}`, shift: (person >> 1) % 3 }],
  },
  regression: { rows: (_, random) => [{ target: Math.exp(random.normal()) }] },
  "group × condition": {
    settings: { condition: "task" },
    rows: (person) => [0, 1].map((task) => ({ target: group(person), task: `t${task}`, shift: task + (person < 8) })),
  },
};

function pValues({ rows, settings: own, validation }, withCovariate, random, pool) {
  const noise = () => pool.pop();
  const [records, images] = [[], []];
  for (let person = 0; person < PEOPLE; person++) {
    const personal = noise();
    for (const { shift = 0, ...row } of rows(person, random)) {
      const target = typeof row.target === "number" ? row.target : Number(row.target === "b");
      const age = withCovariate ? target + random.normal() : 0;
      records.push({ id: `p${person}`, age, ...row });
      images.push(noise().map((value, voxel) => value + personal[voxel] + shift + 2 * age));
    }
  }
  // A one-sample test asks about the mean at the sample's own mean age.
  if (own?.test === "one-sample") {
    const offset = (2 * records.reduce((sum, { age }) => sum + age, 0)) / records.length;
    for (const image of images) for (const voxel of image.keys()) image[voxel] -= offset;
  }
  const plan = planOf(records, images, [mask], { confounds: withCovariate ? ["age"] : [], validation });
  const { observed, nulls } = analysePlan(
    { ...plan, seed: random.below(1e9) },
    { cluster_forming_p: 0.05, ...own },
    128,
  );
  return summariseContrast(observed, clustersOf(observed), nulls, 0.05).familywise;
}

const cases = Object.keys(designs).flatMap((name) => [
  [name, false],
  [name, true],
]);

/** For 48 rates at once, the normal approximation of the binomial needs at least this many data sets. */
const IMAGE_DATA_SETS = Math.max(200, DATA_SETS);

test.each(cases)("%s (covariate: %s) holds the family-wise error at its level on null data", (name, withCovariate) => {
  const random = stream(1, name, String(withCovariate));
  const fields = Array.from({ length: Math.max(400, IMAGE_DATA_SETS) }, () => smoothNoise(mask, 5, random));
  // Fresh signs keep the data sets that share a pool of fields from sharing its mean.
  const draw = () =>
    random
      .shuffle(fields)
      .slice(0, 3 * PEOPLE)
      .map((field) => (random.below(2) ? field : field.map((value) => -value)));
  const results = Array.from({ length: IMAGE_DATA_SETS }, () => pValues(designs[name], withCovariate, random, draw()));
  for (const statistic of ["peak", "size", "mass"]) {
    const own = results.map((result) => result[statistic]);
    const error = own.filter(({ p_value }) => p_value <= 0.05).length / IMAGE_DATA_SETS;
    if (process.env.BRAINFOLD_NULL_DATA_SETS) console.log(name, withCovariate, statistic, error);
    expect(Math.abs(error - 0.05), statistic).toBeLessThan(3.5 * Math.sqrt((0.05 * 0.95) / IMAGE_DATA_SETS));
    // So few data sets cannot show at 5% that a test is too cautious. A uniform rank among the permutations does.
    const ranks = own.map(({ observed, null_distribution: nulls }) =>
      mean(nulls.map((value) => Math.sign(value - observed))),
    );
    expect(Math.abs(mean(ranks)), `rank of ${statistic}`).toBeLessThan(3.5 * Math.sqrt(1 / 3 / IMAGE_DATA_SETS));
  }
});

test("a table with half of its values missing holds the family-wise error of a one-sample test", () => {
  const random = stream(1, "gaps");
  const records = Array.from({ length: PEOPLE }, (_, person) => ({ id: `p${person}`, target: 0 }));
  const settings = { test: "one-sample" };
  const errors = Array.from({ length: DATA_SETS }, (_, seed) => {
    const rows = records.map(() => new Float32Array(4).map(() => (random.below(2) ? random.normal() : Number.NaN)));
    const { familywise } = testTable({ plan: { ...planOf(records, rows, []), seed } }, 128, settings);
    return Number(Math.min(...familywise) <= 0.05);
  });
  if (process.env.BRAINFOLD_NULL_DATA_SETS) console.log("gaps", mean(errors));
  expect(Math.abs(mean(errors) - 0.05)).toBeLessThan(3.5 * Math.sqrt((0.05 * 0.95) / DATA_SETS));
});

test("a one-sample test of skewed values holds the family-wise error, and finds a mean in either direction", () => {
  const random = stream(1, "skewed mean");
  const records = Array.from({ length: 60 }, (_, person) => ({ id: `p${person}`, target: 0 }));
  const computeRejectionRate = (shift) => {
    const rejections = Array.from({ length: DATA_SETS }, (_, seed) => {
      // Exponential values of mean 1, half of the columns mirrored. Sign flips reject about a fifth of these data sets.
      const drawValue = (column) => (-Math.log(random.uniform()) - 1) * (-1) ** column + (column ? 0 : shift);
      const rows = records.map(() => new Float32Array(20).map((_, column) => drawValue(column)));
      const { familywise } = testTable({ plan: { ...planOf(records, rows, []), seed } }, 59, { test: "one-sample" });
      return Number((shift ? familywise[0] : Math.min(...familywise)) <= 0.05);
    });
    return mean(rejections);
  };
  expect(computeRejectionRate(0)).toBeLessThan(MAX_ERROR_RATE);
  for (const shift of [0.8, -0.8]) expect(computeRejectionRate(shift)).toBeGreaterThan(0.7);
}, 60_000);

const MAX_ERROR_RATE = 0.05 + 3 * Math.sqrt((0.05 * 0.95) / DATA_SETS);
const UNEQUAL_GROUPS = { personCount: 80, patientFraction: 0.25 };
const FAMILIES = { personCount: 66, familySizes: [1, 2, 4, 1, 3], discordance: 0.5 };
const RESCANS = { isContinuous: true, getVisitCount: (person) => (person % 12 ? 1 : 2) };
const CONFOUNDS = { personCount: 80, confoundCount: 5, siteCount: 3 };
const getSdRatio = () => 2;

test.each(
  Object.entries({
    "unequal groups and variances": { ...UNEQUAL_GROUPS, getSdRatio },
    "variances that differ by column": { ...UNEQUAL_GROUPS, getSdRatio: (column) => (column % 2 ? 2 : 0.5) },
    "skew in some columns": { ...UNEQUAL_GROUPS, errors: "mixed" },
    "skew and unequal variances": { ...UNEQUAL_GROUPS, errors: "lognormal", getSdRatio: () => 1.3 },
    "outliers and unequal variances": { ...UNEQUAL_GROUPS, errors: "outliers", getSdRatio },
    "a heteroscedastic continuous target": { isContinuous: true, getSdRatio: () => 1.6 },
    "visits that depend on the group": { getVisitCount: (person, group) => (group ? 1 : 1 + (person % 5)) },
    converters: { converterCount: 6 },
    rescans: RESCANS,
    "families with unequal variances": { ...FAMILIES, getSdRatio },
    "five curved confounds and sites": CONFOUNDS,
    "missing cells that depend on the group": { columnCount: 6, missingRates: [0.05, 0.5], getSdRatio },
  }),
)(
  "a table with %s holds the error rates of all three p-values",
  (name, design) => {
    const random = stream(1, name);
    const results = Array.from({ length: DATA_SETS }, () => testTable(simulateStudy(design, random), 59));
    const [familywise, fdr] = ["familywise", "fdr"].map((key) =>
      mean(results.map((result) => Number(Math.min(...result[key]) <= 0.05))),
    );
    const uncorrected = results.flatMap((result) => Array.from(result.uncorrected, (p) => Number(p <= 0.05)));
    if (process.env.BRAINFOLD_NULL_DATA_SETS) console.log(name, familywise, fdr, mean(uncorrected));
    expect(Math.max(familywise, fdr)).toBeLessThan(MAX_ERROR_RATE);
    expect(Math.abs(mean(uncorrected) - 0.05)).toBeLessThan(3.5 * Math.sqrt((0.05 * 0.95) / uncorrected.length));
  },
  60_000,
);

test("a single person's autocorrelated blocks hold the family-wise error", () => {
  const random = stream(1, "blocks");
  const records = Array.from({ length: 160 }, (_, volume) => ({ id: "p", target: "ab"[Math.floor(volume / 10) % 2] }));
  const errors = Array.from({ length: DATA_SETS }, (_, seed) => {
    let state = new Float32Array(20);
    const rows = records.map(() => {
      state = state.map((value) => 0.6 * value + random.normal());
      return state;
    });
    return Number(Math.min(...testTable({ plan: { ...planOf(records, rows, []), seed } }, 59).familywise) <= 0.05);
  });
  if (process.env.BRAINFOLD_NULL_DATA_SETS) console.log("blocks", mean(errors));
  expect(mean(errors)).toBeLessThan(MAX_ERROR_RATE);
});

/** The effects give the textbook test a power of about 0.7. */
test.each([
  ["unequal groups and variances", { ...UNEQUAL_GROUPS, getSdRatio }, 1.9],
  ["unequal groups and a confound", { ...UNEQUAL_GROUPS, confoundCount: 1 }, 1.1],
  ["unequal visits", { getVisitCount: (person) => 1 + (person % 4), getCorrelation: () => 0.2 }, 0.75],
  ["one converter", { converterCount: 1 }, 1],
  ["rescans", RESCANS, 0.55],
  ["families", FAMILIES, 1],
  ["five curved confounds and sites", CONFOUNDS, 1.45],
])(
  "with %s, the power in each direction is 90%% of the textbook test's",
  (name, design, effect) => {
    const random = stream(1, "power", name);
    const effects = Array.from({ length: 12 }, (_, column) => (column % 2 ? effect : -effect));
    const detections = [0, 1].map(() => ({ actual: 0, expected: 0 }));
    for (let dataSet = 0; dataSet < 30; dataSet++) {
      const study = simulateStudy(design, random, effects);
      const { familywise } = testTable(study, 499);
      for (const column of effects.keys()) {
        detections[column % 2].actual += Number(familywise[column] <= 0.05);
        detections[column % 2].expected += Number(computeTextbookP(study, column) * familywise.length <= 0.05);
      }
    }
    if (process.env.BRAINFOLD_NULL_DATA_SETS) console.log(name, JSON.stringify(detections));
    for (const { actual, expected } of detections) expect(actual / expected).toBeGreaterThanOrEqual(0.9);
  },
  60_000,
);
