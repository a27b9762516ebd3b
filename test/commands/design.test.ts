// Untidy designs through the library. All data are simulated.
import { describe, expect, test } from "vitest";
import { predict, run } from "../../src/index.ts";
import { stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import { noise, range } from "../support/plan.ts";

const analyse = (samples, matrix, settings) =>
  run(
    { samples, target: "y", sources: { x: { matrix } }, permutations: 0, validation: { repeats: 1 }, ...settings },
    { jobs: 1 },
  );
const createPeople = (count, getColumns) =>
  range(count, (i) => ({ participant_id: `p${i}`, y: i % 2, ...getColumns(i) }));
const countSplitGroups = (predictions, getGroup) =>
  [...Map.groupBy(predictions, ({ row }) => getGroup(row - 1)).values()].filter(
    (members) => new Set(members.map(({ fold }) => fold)).size > 1,
  ).length;

describe("families", () => {
  /** Twins share their features and their target, which have nothing to do with each other. */
  const familyNoise = noise(1, 40, 300);
  const matrix = noise(2, 80, 300, (i, j) => 3 * familyNoise[i >> 1][j]);
  // They are so alike that, ungrouped, they are refused as duplicates.
  const allow = "duplicate-samples";
  const createTwins = (name, getValue = (i) => `f${i >> 1}`) =>
    createPeople(80, (i) => ({ y: (i >> 1) % 2, [name]: getValue(i) }));

  test.each(["family_id", "Family_ID", "rel_family_id", "famid", "MotherID", "twin_pair", "FID"])(
    "%s keeps relatives in one fold",
    async (name) => {
      const { predictions, design } = await analyse(createTwins(name), matrix);
      expect(design.validation.group_by).toEqual([name]);
      expect(countSplitGroups(predictions, (i) => i >> 1)).toBe(0);
    },
  );

  test("leaving out one person trains on none of their relatives, unless `group_by` is false", async () => {
    const getAccuracy = async (group_by) => {
      const validation = { leave_out: "participant_id", group_by };
      const keys = { model: "lda", validation, allow };
      return (await analyse(createTwins("family_id"), matrix, keys)).models.x.metrics.accuracy;
    };
    expect(await getAccuracy(undefined)).toBeLessThan(0.7);
    expect(await getAccuracy(false)).toBeGreaterThan(0.9);
  });

  test("half-siblings are joined through either parent, and a missing value joins nobody", async () => {
    const samples = createPeople(80, (i) =>
      i < 40 ? { mum: i >> 1, dad: i % 4 === 1 || i % 4 === 2 ? i >> 2 : null } : {},
    );
    const { predictions } = await analyse(samples, matrix, {
      allow,
      validation: { repeats: 1, group_by: ["mum", "dad"] },
    });
    expect(countSplitGroups(predictions, (i) => (i < 40 ? i >> 2 : i))).toBe(0);
    expect(new Set(predictions.filter(({ row }) => row > 40).map(({ fold }) => fold)).size).toBe(5);
  });

  test("a column that describes people is no family, and a placeholder is refused", async () => {
    const householdSizes = createTwins("people_in_household", (i) => 1 + (i % 8));
    expect((await analyse(householdSizes, matrix, { allow })).design.validation.group_by).toBeUndefined();
    for (const name of ["family_history", "twin"]) {
      expect(
        (
          await analyse(
            createTwins(name, (i) => i % 3),
            matrix,
            { allow },
          )
        ).design.validation.group_by,
      ).toBeUndefined();
    }
    await expect(
      analyse(
        createTwins("family_id", (i) => (i < 30 ? 0 : i >> 1)),
        matrix,
      ),
    ).rejects.toThrow('30 people share the value "0"');
  });

  test("an external validation counts each family once", async () => {
    const { model } = await analyse(
      createPeople(80, () => ({})),
      noise(3, 80, 300, (i) => 0.2 * (i % 2)).map((row) => row.map((value) => 3 * value)),
    );
    const validate = async (group_by) => {
      const study = {
        samples: createTwins("family_id"),
        sources: { x: { matrix } },
        validation: { group_by },
        allow,
        permutations: 19,
      };
      const { models, design } = (await predict(model, study, { jobs: 1 })).results;
      const [lower, upper] = models.x.intervals.auc;
      return { width: upper - lower, scheme: design.permutation_scheme };
    };
    const [grouped, ungrouped] = [await validate(undefined), await validate(false)];
    expect(grouped.scheme).toMatch("as one for each family_id");
    expect(grouped.width / ungrouped.width).toBeGreaterThan(1.25);
  });
});

test("a person who was rescanned at another site does not train their own fold", async () => {
  const samples = [...createPeople(60, (i) => ({ site: "abc"[i % 3] })), { participant_id: "p0", y: 0, site: "b" }];
  const getScore = async (shift) => {
    const matrix = noise(1, 61, 5, (i) => (i === 60 ? shift : 0));
    return (await analyse(samples, matrix, { validation: { leave_out: "site" } })).predictions.find(
      ({ row }) => row === 1,
    ).score;
  };
  expect(await getScore(3)).toBe(await getScore(0));
});

test("a table that is sorted by condition, with too few blocks to test, is refused until `block_by` is stated", async () => {
  const samples = range(60, (i) => ({ participant_id: "p", run: i % 3, trial: i, y: Number(i >= 30) }));
  const analyseTrials = (block_by) =>
    analyse(
      samples,
      noise(1, 60, 5, (i) => 2 * samples[i].y),
      { permutations: 39, validation: { leave_out: "run", block_by } },
    );
  await expect(analyseTrials(undefined)).rejects.toThrow("block_by: false");
  expect((await analyseTrials(false)).models.x.p_value).toBe(0.025);
});

test("the null distribution of a block design is as wide as its scores on noise, unless `block_by` is false", async () => {
  const countExtremeScores = async (block_by) => {
    let extremeCount = 0;
    for (let seed = 0; seed < 30; seed++) {
      const random = stream(seed, "blocks");
      const labels = range(4, () => random.shuffle([0, 0, 0, 1, 1, 1])).flat();
      const samples = range(24 * 12, (i) => ({
        participant_id: "p",
        run: Math.floor(i / 72),
        y: labels[Math.floor(i / 12)],
      }));
      const blockNoise = noise(seed, 24, 4);
      const matrix = noise(seed + 100, samples.length, 4, (i, j) => 3 * blockNoise[Math.floor(i / 12)][j]);
      const model = { type: "lda", shrinkage: 0.5 };
      const { models } = await analyse(samples, matrix, {
        model,
        cap: false,
        permutations: 19,
        validation: { leave_out: "run", block_by },
      });
      extremeCount += Number(models.x.p_value === 0.05 || models.x.p_value === 1);
    }
    return extremeCount;
  };
  // A valid test ranks 1 score in 10 first or last. More than 8 of 30 has a probability of 0.002.
  expect(await countExtremeScores(undefined)).toBeLessThanOrEqual(8);
  expect(await countExtremeScores(false)).toBeGreaterThan(8);
});

describe("confounds", () => {
  const random = stream(1, "ages");

  test("sites that are coded by numbers give the result of named sites", async () => {
    const matrix = noise(1, 120, 10, (i, j) => ((i % 12) * (j + 3)) % 5);
    const getScores = async (getCode, settings) => {
      const samples = createPeople(120, (i) => ({ y: Number(i % 12 < 6 === i < 96), unit: getCode(i % 12) }));
      return (await analyse(samples, matrix, { confounds: "unit", ...settings })).predictions.map(({ score }) => score);
    };
    const named = await getScores((site) => `site ${site}`);
    expect(await getScores((site) => site + 1)).toEqual(named);
    expect(await getScores((site) => site + 1, { continuous: "unit" })).not.toEqual(named);
  });

  test("a count with a tail of rare values stays continuous, whatever its name", async () => {
    const samples = createPeople(80, (i) => ({
      days_in_study: (i * 37) % 300,
      rating: Math.floor(Math.exp(i / 24)) - 1,
    }));
    const { design } = await analyse(samples, noise(1, 80, 5), { confounds: ["days_in_study", "rating"] });
    expect(design.permutation_scheme).toBe("labels were shuffled conditionally on days_in_study and rating");
  });

  test("a confound that determines the class is refused", async () => {
    const samples = createPeople(80, (i) => ({ dose: i % 2 ? 200 + 5 * i : 0 }));
    await expect(analyse(samples, noise(1, 80, 5), { confounds: "dose", permutations: 19 })).rejects.toThrow(
      "hardly any permutation",
    );
  });

  test("new people with a missing confound are predicted, but validate the model only on request", async () => {
    const createSamples = (first, getAge) =>
      createPeople(60, (i) => ({ participant_id: `p${first + i}`, age: getAge(i) }));
    const { model } = await analyse(
      createSamples(0, () => random.normal()),
      noise(1, 60, 5),
      { confounds: "age" },
    );
    const study = {
      samples: createSamples(100, (i) => (i < 10 ? null : random.normal())),
      sources: { x: { matrix: noise(2, 60, 5) } },
      permutations: 0,
    };
    const { predictions, withheld, results } = await predict(model, study, { jobs: 1 });
    expect([predictions.length, withheld.length, results.design.samples]).toEqual([50, 10, 50]);
    expect(
      (await predict(model, { ...study, missing_confounds: "impute" }, { jobs: 1 })).results.models.x.samples,
    ).toBe(60);
  });

  test("a curved effect is removed, unless `confound_model` is linear", async () => {
    const samples = createPeople(200, () => ({ age: random.normal() })).map((row) => ({
      ...row,
      y: row.age ** 2 + random.normal(),
    }));
    const matrix = noise(1, 200, 10, (i) => 0.5 * samples[i].age ** 2);
    const getR2 = async (confound_model) =>
      (await analyse(samples, matrix, { confounds: "age", confound_model })).models.x.metrics.r2;
    expect(await getR2(undefined)).toBeLessThan(0.05);
    expect(await getR2("linear")).toBeGreaterThan(0.3);
  });

  test("ComBat leaves no age effect where the sites differ in age", async () => {
    const samples = createPeople(400, (i) => ({
      site: "abcd"[(i >> 1) % 4],
      age: 2.5 * ((i >> 1) % 4) + (i % 2) + random.normal(),
    }));
    const matrix = noise(1, 400, 30, (i) => 0.4 * samples[i].age);
    const { models } = await analyse(samples, matrix, { confounds: "age", harmonise: "site" });
    expect(models.x.metrics.balanced_accuracy).toBeLessThan(0.56);
  });

  test("people with a missing confound are left out of the study, or of the one source that has it", async () => {
    const samples = createPeople(60, (i) => ({ age: i < 10 ? null : random.normal() }));
    const matrix = noise(1, 60, 5);
    const complete = await analyse(samples.slice(10), matrix.slice(10), { confounds: "age" });
    expect((await analyse(samples, matrix, { confounds: "age" })).models.x.metrics).toEqual(complete.models.x.metrics);
    expect((await analyse(samples, matrix, { confounds: "age" })).design.incomplete_samples).toBe(10);
    const { models } = await analyse(samples, matrix, {
      sources: { x: { matrix, confounds: "age" }, plain: { matrix } },
    });
    expect([models.x.samples, models.plain.samples]).toEqual([50, 60]);
    const imputed = await analyse(samples, matrix, { confounds: "age", missing_confounds: "impute" });
    expect(imputed.design).toMatchObject({
      samples: 60,
      permutation_scheme: expect.stringMatching("except for the 10 samples"),
    });
  });
});

test("where people with a high target come back more often, each counts once in a regression's metrics and its test", async () => {
  const targets = noise(1, 60, 1).flat();
  const samples = targets.flatMap((y, i) => range(y > 0.5 ? 5 : 1, (visit) => ({ participant_id: `p${i}`, visit, y })));
  const matrix = noise(2, samples.length, 5, (row) => 0.4 * samples[row].y);
  const { models, predictions } = await analyse(samples, matrix, { permutations: 39 });
  const errorsByPerson = Map.groupBy(predictions, ({ subject }) => subject).values();
  const losses = [...errorsByPerson].map((rows) =>
    mean(rows.map(({ observed, predicted }) => (observed - predicted) ** 2)),
  );
  expect(models.x.metrics.rmse).toBeCloseTo(Math.sqrt(mean(losses)), 10);
  expect(models.x.metrics.r2).toBeCloseTo(1 - mean(losses) / mean(targets.map((y) => (y - mean(targets)) ** 2)), 10);
  expect(models.x.p_value).toBe(0.025);
});
