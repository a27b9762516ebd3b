/** What a model knows about its inputs: their settings, their distribution, and who provided them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { library, temporaryFolder } from "../support/cli.ts";
import { noise, range } from "../support/plan.ts";
import { expectClose } from "../support/reference.ts";

const OPTIONS = { jobs: 1 };
const FEATURES = ["a", "b", "c", "d"];
const TABLE = { scores: { columns: FEATURES } };

/** Every cohort has the ids sub-0, sub-1 and so on. */
const createPeople = (seed, count) =>
  noise(seed, count, 6).map(([a, b, c, d, age, volume], i) => ({
    participant_id: `sub-${i}`,
    group: i % 2 ? "patient" : "control",
    sex: "FM"[(i >> 1) % 2],
    smoker: Number(i % 5 < 2),
    site: ["north", "south", "east"][i % 3],
    age: 40 + 8 * age,
    volume: 7000 * Math.exp(volume / 3),
    a: 10 + a + (i % 2) + age,
    b: 10 + b,
    c,
    d,
  }));

const createGrid = (side, size) => ({
  shape: [side, side, side],
  affine: range(4, (i) => range(4, (j) => (i === j ? (i < 3 ? size : 1) : 0))),
});
const createVolumes = (seed, count, transform = (value, _row, _voxel) => value) =>
  noise(seed, count, 512, (i, voxel) => 8 + (voxel < 64 ? 2 * (i % 2) : 0)).map((values, row) => ({
    grid: createGrid(8, 3),
    data: Float32Array.from(values, (value, voxel) => transform(value, row, voxel)),
  }));

const edit = (people, change) => people.map((row, i) => ({ ...row, ...change(row, i) }));
const getScores = ({ predictions }) => predictions.map(({ score }) => score);

async function train(study, options = {}) {
  const defaults = { samples: createPeople(1, 60), sources: TABLE, target: "group", positive: "patient" };
  const quick = { permutations: 0, validation: { folds: 2, repeats: 1 } };
  return (await library()).run({ ...defaults, ...quick, ...study }, { ...OPTIONS, ...options });
}

async function apply(model, samples, study = {}, options = {}) {
  return (await library()).predict(
    model,
    { samples, sources: TABLE, permutations: 0, ...study },
    { ...OPTIONS, ...options },
  );
}

describe("missing values in new data", () => {
  test("a value is imputed by its training regression on the confounds", async () => {
    const people = createPeople(1, 60);
    const trained = await train({ confounds: "age", confound_model: "linear", model: "lda" });
    const [meanAge, meanA] = ["age", "a"].map((key) => people.reduce((total, row) => total + row[key], 0) / 60);
    const sumProducts = (key, centre) =>
      people.reduce((total, row) => total + (row.age - meanAge) * (row[key] - centre), 0);
    const slope = sumProducts("a", meanA) / sumProducts("age", meanAge);
    const fresh = createPeople(2, 6);
    const filled = await apply(
      trained,
      edit(fresh, ({ age }) => ({ a: meanA + slope * (age - meanAge) })),
    );
    expectClose(
      getScores(
        await apply(
          trained,
          edit(fresh, () => ({ a: null })),
        ),
      ),
      getScores(filled),
      1e-4,
    );
  });

  test.each([{}, { select: { method: "clusters", p: 0.05, extent: 1, summary: "mean" } }])(
    "a voxel counts as its training mean: %j",
    async (settings) => {
      const volumes = createVolumes(1, 60);
      const trained = await train({ sources: { grey: { volumes } }, model: "lda", ...settings });
      const meanValue = volumes.reduce((total, { data }) => total + data[3], 0) / 60;
      const predictWith = async (fill) => {
        const grey = { volumes: createVolumes(2, 4, (value, _, voxel) => (voxel === 3 ? fill : value)) };
        return getScores(await apply(trained, createPeople(2, 4), { sources: { grey } }));
      };
      expectClose(await predictWith(Number.NaN), await predictWith(meanValue), 1e-4);
    },
  );

  test("one gap at a new site leaves ComBat's estimates of that site intact", async () => {
    const trained = await train({ harmonise: { by: "site", new_site: "adapt" }, model: "lda" });
    const fresh = edit(createPeople(2, 40), () => ({ site: "west" }));
    const gapped = await apply(trained, fresh.with(0, { ...fresh[0], d: null }));
    expectClose(getScores(gapped).slice(1), getScores(await apply(trained, fresh)).slice(1), 0.1);
  });

  test.each(["mean", "tree", "logistic", "kernel-sum", "mkl"])(
    "everyone is predicted or listed under %s",
    async (combine) => {
      const sources = { one: { columns: ["a", "b"], confounds: "age" }, two: { columns: ["c", "d"] } };
      const gaps = [{ a: null }, { c: null, d: null }, { age: null }, { a: null, b: null, c: null, d: null }];
      const fresh = edit(createPeople(2, 10), (_, i) => gaps[i]);
      const [out, notes] = [temporaryFolder(), []];
      const onNote = (text) => notes.push(text);
      const { predictions, withheld } = await apply(
        await train({ sources, combine }),
        fresh,
        { sources },
        { out, onNote },
      );
      expect(withheld.map(({ model, subject }) => `${model} ${subject}`)).toEqual([
        "one sub-2",
        "one sub-3",
        "two sub-1",
        "two sub-3",
        "combined sub-3",
      ]);
      expect(predictions.filter(({ score }) => Number.isFinite(score))).toHaveLength(25);
      expect(notes.join("\n")).toContain('No prediction from one for sub-2: the confound "age" is missing');
      expect(readFileSync(join(out, "predictions.tsv"), "utf8")).toMatch(/\ntwo\tsub-1\t2(\tn\/a)+\t.*every value of/);
    },
  );
});

describe("the training study's settings", () => {
  test("`missing_values`, `subject` and the spelling of columns are inherited", async () => {
    const rename = (people, missing) =>
      people.map(({ participant_id, age, a, ...row }, i) => ({
        ...row,
        id: participant_id,
        Age: age,
        a: i % 6 ? a : missing,
      }));
    const trained = await train({
      samples: rename(createPeople(1, 60), -1),
      subject: "id",
      missing_values: -1,
      confounds: "age",
    });
    const [coded, empty] = [-1, null].map((missing) => rename(createPeople(2, 12), missing));
    expect(getScores(await apply(trained, coded))).toEqual(getScores(await apply(trained, empty)));
    expect((await apply(trained, createPeople(2, 12))).predictions).toHaveLength(12);
  });

  test("a source's `where` still chooses among each person's rows", async () => {
    const createRows = (seed) => [0, 1].flatMap((visit) => edit(createPeople(seed + visit, 60), () => ({ visit })));
    const samples = createPeople(1, 60).map(({ participant_id, group }) => ({ participant_id, group }));
    const trained = await train({
      samples,
      sources: { scores: { table: createRows(1), columns: FEATURES, where: { visit: 1 } } },
    });
    const inherited = await apply(trained, samples, { sources: { scores: { table: createRows(3) } } });
    expect(getScores(inherited)).toEqual(getScores(await apply(trained, createPeople(4, 60))));
  });

  test("new images are resampled if the training images were", async () => {
    const trained = await train({ sources: { grey: { volumes: createVolumes(1, 60), resample: 6 } } });
    const predictWith = (keys) =>
      apply(trained, createPeople(2, 4), { sources: { grey: { volumes: createVolumes(2, 4), ...keys } } });
    expect(getScores(await predictWith({}))).toEqual(getScores(await predictWith({ resample: true })));
    await expect(predictWith({ resample: false })).rejects.toThrow("grid");
  });

  test("0 is a missing voxel if it was in training, where no mask was given", async () => {
    const mask = { grid: createGrid(8, 3), data: new Float32Array(512).fill(1) };
    async function treatsZeroAsMissing(keys) {
      const trained = await train({ sources: { grey: { volumes: createVolumes(1, 60), ...keys } } });
      const scores = [];
      for (const fill of [0, Number.NaN]) {
        const volumes = createVolumes(2, 1, (value, _, voxel) => (voxel === 3 ? fill : value));
        scores.push(...getScores(await apply(trained, createPeople(2, 1), { sources: { grey: { volumes } } })));
      }
      return scores[0] === scores[1];
    }
    expect([await treatsZeroAsMissing({}), await treatsZeroAsMissing({ mask })]).toEqual([true, false]);
  });

  test("a matrix without names must keep its width", async () => {
    const trained = await train({ sources: { m: { matrix: noise(1, 60, 3) } } });
    await expect(apply(trained, createPeople(2, 5), { sources: { m: { matrix: noise(2, 5, 4) } } })).rejects.toThrow(
      "has 4 columns",
    );
  });
});

describe("other units and codes", () => {
  const sources = { scores: { columns: [...FEATURES, "volume", "smoker"] } };
  let trained;
  beforeAll(async () => {
    trained = await train({ sources, confounds: ["age", "sex", "site"] });
  });

  describe.each([1, 30])("in %i new people", (count) => {
    test.each([
      ["age", ({ age }) => 12 * age],
      ["volume", ({ volume }) => volume / 1000],
      ["b", ({ b }) => b + 273],
      ["c", ({ c }) => 1000 * c],
      ["smoker", ({ smoker }) => smoker + 1],
      ["sex", ({ sex }) => (sex === "F" ? "female" : "male")],
      ["site", (_, i) => 1 + (i % 3)],
    ])("a recoding of %s is refused unless allowed", async (name, recode) => {
      const fresh = edit(createPeople(2, count), (row, i) => ({ [name]: recode(row, i) }));
      await expect(apply(trained, fresh, { sources })).rejects.toMatchObject({
        problems: [{ code: "other-scale", message: expect.stringContaining(`"${name}"`) }],
      });
      expect((await apply(trained, fresh, { sources, allow: "other-scale" })).predictions).toHaveLength(count);
    });

    test("images on another scale are refused", async () => {
      const model = await train({ sources: { grey: { volumes: createVolumes(1, 60) } } });
      for (const rescale of [
        (value) => 255 * value,
        (value) => value / 10,
        (value) => value - 8,
        (value) => value + 8,
      ]) {
        const grey = { volumes: createVolumes(2, count, rescale) };
        await expect(apply(model, createPeople(2, count), { sources: { grey } })).rejects.toThrow("other-scale");
      }
    });
  });

  test("a new site, a rare new level and a shift of 3 SDs are predicted", async () => {
    const fresh = edit(createPeople(2, 30), ({ b, sex }, i) => ({ site: "west", b: b + 3, sex: i ? sex : "X" }));
    expect((await apply(trained, fresh, { sources })).predictions).toHaveLength(30);
  });

  test("one person far outside the training range is listed, and the others' scores do not change", async () => {
    const fresh = createPeople(2, 10);
    const result = await apply(trained, fresh.with(9, { ...fresh[9], b: 40 }), { sources });
    expect(result.withheld).toEqual([
      { model: "scores", subject: "sub-9", row: 10, reason: expect.stringContaining('"b" is 40') },
    ]);
    expect(getScores(result)).toEqual(getScores(await apply(trained, fresh, { sources })).slice(0, 9));
    expect(result.results.design.samples).toBe(9);
  });
});

describe("single faults in new data", () => {
  test("a missing site is withheld, unless `missing_confounds` is impute", async () => {
    const trained = await train({ harmonise: "site" });
    const samples = edit(createPeople(2, 6), (_, i) => (i === 2 ? { site: null } : {}));
    expect((await apply(trained, samples)).withheld).toMatchObject([
      { subject: "sub-2", reason: expect.stringContaining('the site "site" is missing') },
    ]);
    expect((await apply(trained, samples, { missing_confounds: "impute" })).predictions).toHaveLength(6);
  });

  test("a continuous target in other units is refused", async () => {
    const trained = await train({ target: "age", positive: undefined });
    expect((await apply(trained, createPeople(2, 20))).results.design.samples).toBe(20);
    await expect(
      apply(
        trained,
        edit(createPeople(2, 20), ({ age }) => ({ age: 12 * age })),
      ),
    ).rejects.toMatchObject({
      problems: [{ code: "other-scale", message: expect.stringContaining('"age"') }],
    });
  });

  test("one person with a new level of a column that had rare levels gets the score that they get in a batch", async () => {
    const sources = { scores: { columns: [...FEATURES, "variant"] } };
    const addVariants = (people, rare) => edit(people, (_, i) => ({ variant: rare[i] ?? (i % 3 ? "wild" : "common") }));
    const trained = await train({ samples: addVariants(createPeople(1, 60), ["x", "y"]), sources });
    const batch = addVariants(createPeople(2, 20), ["z"]);
    const [expected] = getScores(await apply(trained, batch, { sources }));
    expect(getScores(await apply(trained, batch.slice(0, 1), { sources }))).toEqual([expected]);
  });

  test("an empty image is withheld, and the other scores do not change", async () => {
    const trained = await train({ sources: { grey: { volumes: createVolumes(1, 60) } } });
    const predictWith = (transform) =>
      apply(trained, createPeople(2, 4), { sources: { grey: { volumes: createVolumes(2, 4, transform) } } });
    const result = await predictWith((value, row) => (row === 3 ? 0 : value));
    expect(result.withheld).toMatchObject([{ subject: "sub-3", reason: expect.stringContaining("is empty") }]);
    expect(getScores(result)).toEqual(getScores(await predictWith()).slice(0, 3));
    await expect(predictWith(() => 0)).rejects.toThrow("is empty");
  });

  test("a column that is missing in every row is named", async () => {
    const notes = [];
    const samples = edit(createPeople(2, 6), () => ({ c: null }));
    await apply(await train({}), samples, {}, { onNote: (text) => notes.push(text) });
    expect(notes).toContain("scores: these columns are missing in every row, and are imputed: c.");
  });
});

describe("training people", () => {
  const createMatrix = (seed, count, width) =>
    noise(seed, count, width).map((row) => row.map((value) => Number(value.toFixed(4))));
  const countValidated = async (trained, samples, m) =>
    (await apply(trained, samples, { sources: { m } })).results.design.samples;

  test.each([
    ["appended rows", 2, (row) => row],
    ["an edited cell in every row", 15, (row, i) => row.with(i % 15, 0)],
    ["rounding", 15, (row) => row.map((value) => Number(value.toFixed(3)))],
  ])("are recognised after %s, and strangers with their ids are not", async (_, width, change) => {
    const trained = await train({ sources: { m: { matrix: createMatrix(1, 60, width) } } });
    const samples = edit(createPeople(1, 260), () => ({ note: "edited" }));
    const matrix = createMatrix(1, 260, width).map(change);
    const own = await apply(trained, samples.slice(0, 60), { sources: { m: { matrix: matrix.slice(0, 60) } } });
    expect([own.results.same_sample, own.results.design.samples]).toEqual([true, 60]);
    // The shortest hashes here have 8 bits, so 1 in 256 strangers in the same table may match too.
    expect(await countValidated(trained, samples, { matrix })).toBeOneOf([197, 198, 199, 200]);
    expect(await countValidated(trained, samples, { matrix: createMatrix(2, 260, width) })).toBe(260);
  });

  test("are recognised under other ids by images that were saved as 8-bit integers", async () => {
    const trained = await train({ sources: { m: { volumes: createVolumes(1, 60) } } });
    const samples = edit(createPeople(1, 70), (_, i) => ({ participant_id: `other-${i}` }));
    const volumes = createVolumes(1, 70, (value) => Math.round(16 * value) / 16);
    expect(await countValidated(trained, samples, { volumes })).toBe(10);
    expect(await countValidated(trained, samples, { volumes: createVolumes(2, 70) })).toBe(70);
  });

  test("are recognised by rounded images whose mask is mostly near-zero background", async () => {
    const mask = { grid: createGrid(8, 3), data: new Float32Array(512).fill(1) };
    const scaleVoxel = (value, _, voxel) => (voxel < 200 ? 20 * value : value / 100);
    const trained = await train({ sources: { m: { volumes: createVolumes(1, 60, scaleVoxel), mask } } });
    const samples = edit(createPeople(1, 70), (_, i) => ({ participant_id: `other-${i}` }));
    const volumes = createVolumes(1, 70, (...args) => Math.round(scaleVoxel(...args)));
    expect(await countValidated(trained, samples, { volumes })).toBe(10);
  });

  test.each([
    ["a float32 round trip", 10, (value) => Math.fround(value)],
    ["rounding", 70, (value) => Number(value.toFixed(2))],
  ])("are recognised under other ids after %s of %i columns", async (_, width, convert) => {
    const createShifted = (count) => createMatrix(1, count, width).map((row) => row.map((value) => 20 + value));
    const trained = await train({ sources: { m: { matrix: createShifted(60) } } });
    const samples = edit(createPeople(1, 80), (_, i) => ({ participant_id: `other-${i}` }));
    expect(await countValidated(trained, samples, { matrix: createShifted(80).map((row) => row.map(convert)) })).toBe(
      20,
    );
  });

  test("are recognised by id alone only once others recur under their training ids", async () => {
    const trained = await train({ sources: { m: { matrix: createMatrix(1, 60, 15) } } });
    const samples = edit(createPeople(1, 80), () => ({ note: "follow-up" }));
    const [repeated, unrelated] = [createMatrix(1, 10, 15), createMatrix(2, 70, 15)];
    expect(await countValidated(trained, samples, { matrix: [...repeated, ...unrelated] })).toBe(20);
    // Here the repeated rows have other ids than in training, so the ids say nothing about the rest.
    expect(await countValidated(trained, samples, { matrix: [...unrelated, ...repeated] })).toBe(70);
  });

  test("leave no hash of columns with few possible values", async () => {
    const { model } = await train({ sources: { m: { columns: ["sex", "smoker", "site"] } } });
    expect(model.sources[0].fingerprints.blocks).toEqual([]);
  });

  test("leave none of their values in the model", async () => {
    const samples = edit(createPeople(1, 61), (_, i) => ({ rare: i ? null : 1234.5 }));
    const { model } = await train({
      samples,
      sources: { scores: { columns: [...FEATURES, "volume", "rare"] } },
      confounds: "age",
    });
    const stored = new Set();
    JSON.stringify(model, (_, value) => (typeof value === "number" ? stored.add(Math.fround(value)) && value : value));
    const values = samples.flatMap((row) => [...FEATURES, "volume", "age"].map((name) => Math.fround(row[name])));
    expect([...values, 1234.5].filter((value) => stored.has(value))).toEqual([]);
  });
});

test.each([
  [{ model: { type: "svm", kernel: "rbf" } }, true],
  [{ confounds: "pair" }, true],
  [{ sources: { m: { matrix: noise(1, 60, 100).map((row) => row.map((value) => Number(value > 0))) } } }, true],
  [{ sources: { m: { matrix: noise(1, 60, 100) } } }, false],
  [{ sources: { m: { columns: ["sex", "smoker", "site"] } } }, false],
  [{ confounds: "hand", harmonise: "site" }, false],
])("the notes and the report say whether the model holds people's data: %j", async (settings, isExpected) => {
  const samples = edit(createPeople(1, 60), (_, i) => ({ pair: `pair ${i >> 1}`, hand: i ? "LRRRR"[i % 5] : "both" }));
  const [out, notes] = [temporaryFolder(), []];
  await train({ samples, ...settings }, { out, onNote: (text) => notes.push(text) });
  const texts = [notes.join(), readFileSync(join(out, "report.html"), "utf8")];
  expect(texts.map((text) => text.includes("model.brainfold holds individual"))).toEqual([isExpected, isExpected]);
});

test.each([
  ["hand", true],
  ["sex", false],
])("the methods say whether rare levels of %s were pooled", async (confounds, isExpected) => {
  const samples = edit(createPeople(1, 60), (_, i) => ({ hand: i ? "LRRRR"[i % 5] : "both" }));
  const out = temporaryFolder();
  await train({ samples, confounds }, { out });
  const sentence = "or with the commonest level (in 1 of 2 outer-fold fits and the final fit)";
  expect(readFileSync(join(out, "report.html"), "utf8").includes(sentence)).toBe(isExpected);
});

test("`predict` refuses what is not a model, and stops its permutations when aborted", async () => {
  await expect(apply({ models: {} }, createPeople(2, 5))).rejects.toMatchObject({
    problems: [{ code: "bad-option" }],
  });
  const [controller, counts] = [new AbortController(), []];
  function onProgress({ done }) {
    counts.push(done);
    setImmediate(() => controller.abort(new Error("cancelled")));
  }
  const options = { signal: controller.signal, onProgress };
  await expect(apply(await train({}), createPeople(2, 200), { permutations: 100_000 }, options)).rejects.toThrow(
    "cancelled",
  );
  expect(Math.max(...counts)).toBeLessThan(1000);
});
