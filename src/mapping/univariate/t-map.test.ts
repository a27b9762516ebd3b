import { describe, expect, test } from "vitest";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { box, planOf } from "../../../test/support/voxel-studies.ts";
import { cholesky, inverse, solve } from "../../numeric/cholesky.ts";
import { matrixFrom, times, transposeTimes } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { stream } from "../../numeric/random.ts";
import { InputError } from "../../problems.ts";
import { contrastsOf } from "./contrasts.ts";
import { buildModel } from "./design.ts";
import { getResidualDf } from "./linear-model.ts";
import { applyDraws, createResampler } from "./resampling.ts";
import { screen } from "./screen.ts";
import { tMap } from "./t-map.ts";

const random = stream(1, "t maps");
const people = (count, rows) =>
  Array.from({ length: count }, (_, i) => [rows(i)].flat().map((row) => ({ id: `p${i}`, ...row }))).flat();
const noise = (records, columns = 5) => records.map(() => new Float32Array(columns).map(() => 100 + random.normal()));

/** By default: the pooled t with linear covariates, on independent observations. */
function analyse(records, images, settings = {}, options = {}, noiseModel = undefined) {
  const plan = planOf(records, images, [box(2)], options);
  const [source] = plan.sources;
  source.settings.confound_model = options.confoundModel ?? "linear";
  const contrasts = contrastsOf(plan, source, { variance: "pooled", ...settings });
  const model = buildModel(contrasts[0].design, noiseModel);
  return { ...contrasts[0], ...tMap(source.features, model), model, contrasts, features: source.features };
}

/** The textbook t of the first column of a full design matrix, by the normal equations in float64. */
function textbookT(design, images) {
  const x = matrixFrom(design.map((row) => row.map(Number)));
  const factor = cholesky(crossProduct(x));
  return Array.from(images[0], (_, voxel) => {
    const y = Float64Array.from(images, (image) => image[voxel]);
    const beta = solve(factor, transposeTimes(x, y));
    const squares = times(x, beta).reduce((sum, fitted, i) => sum + (y[i] - fitted) ** 2, 0);
    return beta[0] / Math.sqrt((inverse(factor).data[0] * squares) / (x.rows - x.columns));
  });
}
const dummies = (records, key) => (record) =>
  [...new Set(records.map((other) => other[key]))].map((value) => value === record[key]);

test("two-sample and regression t agree with SciPy, to the precision of float32 inputs", () => {
  for (const { parameters, inputs, expected } of reference("univariate").cases) {
    if (parameters.type === "one-way") continue;
    const records = people(inputs.y.length, (i) => ({
      target: expected.t ? inputs.y[i] : inputs.y[i] > 0 ? "b" : "a",
    }));
    expectClose(
      analyse(
        records,
        inputs.X.map((row) => new Float32Array(row)),
      ).t,
      expected.t ?? expected.tPooled,
      2e-5,
    );
  }
});

describe("t equals that of the full linear model", () => {
  const group = (i) => (i % 3 ? "a" : "b");
  const isB = ({ target }) => target === "b";
  const check = (records, row, name, settings, options) => {
    const images = noise(records);
    const result = analyse(records, images, settings, options);
    expect(result.test).toBe(name);
    expect(getResidualDf(result.model)).toBe(records.length - row(records[0]).length);
    expectClose(result.t, textbookT(records.map(row), images), 2e-5);
  };

  test("for one sample with a covariate", () => {
    check(
      people(9, (i) => ({ target: 0, age: 30 + i })),
      ({ age }) => [1, age - 34],
      "one-sample",
      { test: "one-sample" },
      { confounds: ["age"] },
    );
  });
  test("for two samples with a continuous and a categorical covariate", () => {
    const records = people(21, (i) => ({ target: group(i), age: 50 + random.normal(), sex: "fm"[i % 2] }));
    check(records, (r) => [isB(r), 1, r.age, r.sex === "f"], "two-sample", {}, { confounds: ["age", "sex"] });
  });
  test("for two samples in blocks", () => {
    const records = people(20, (i) => ({ target: group(i), site: `s${i % 4}` }));
    check(
      records,
      (r) => [isB(r), ...dummies(records, "site")(r)],
      "two-sample",
      {},
      { validation: { permute_within: "site" } },
    );
  });
  test("for paired conditions with a covariate that varies within people", () => {
    const records = people(9, () => ["b", "a"].map((target) => ({ target, motion: random.uniform() })));
    check(records, (r) => [isB(r), r.motion, ...dummies(records, "id")(r)], "paired", {}, { confounds: ["motion"] });
  });
  test("for matched pairs", () => {
    const records = people(14, (i) => ({ target: "ab"[i % 2], pair: `p${i >> 1}` }));
    check(
      records,
      (r) => [isB(r), ...dummies(records, "pair")(r)],
      "paired",
      { test: "paired" },
      { validation: { leave_out: "pair" } },
    );
  });
  test("for group × condition, whichever of them varies within people", () => {
    for (const [within, between] of [
      ["task", "target"],
      ["target", "task"],
    ]) {
      const records = people(10, (i) => ["a", "b"].map((level) => ({ [between]: group(i), [within]: level })));
      const row = (r) => [isB(r) && r.task === "b", r[within] === "b", ...dummies(records, "id")(r)];
      check(records, row, "interaction", { condition: "task" });
    }
  });
  test("for two factors between people", () => {
    const records = people(17, (i) => ({ target: group(i), sex: "fm"[i % 2] }));
    check(records, (r) => [isB(r) && r.sex === "m", isB(r), r.sex === "m", 1], "interaction", { condition: "sex" });
  });
  test("for the trials of a single person", () => {
    check(
      people(1, () => Array.from({ length: 12 }, (_, i) => ({ target: group(i) }))),
      (r) => [isB(r), 1],
      "two-sample",
    );
  });
});

test("repeating people's rows adds no evidence", () => {
  const records = people(10, (i) => ({ target: "ab"[i % 2] }));
  const images = noise(records);
  const repeated = (rows) => rows.flatMap((row, i) => Array(1 + (i % 3)).fill(row));
  expectClose(analyse(repeated(records), repeated(images)).t, analyse(records, images).t, 1e-5);
});

test("three classes give a contrast for each pair, and whoever lacks a condition is counted", () => {
  const records = people(6, () => ["a", "b", "c"].map((target) => ({ target }))).slice(0, -1);
  const { contrasts } = analyse(records, noise(records));
  expect(contrasts.map(({ name, people, notes }) => [name, people, notes.length])).toEqual([
    ["grey_b-vs-a", 6, 0],
    ["grey_c-vs-a", 5, 1],
    ["grey_c-vs-b", 5, 1],
  ]);
});

test("a constant column, or one that is a covariate, is not tested, and one that is the target is", () => {
  const records = people(12, (i) => ({ target: "ab"[i % 2], age: 20 + i * i }));
  const images = records.map(({ age, target }) => Float32Array.of(0.1, age / 7, Number(target === "b")));
  const { t, scales } = analyse(records, images, {}, { confounds: ["age"] });
  expect([t[0], t[1], scales[0], scales[1]]).toEqual([0, 0, 0, 0]);
  expect(t[2]).toBeGreaterThan(1e4);
  expect(analyse(records, images, { test: "one-sample" }).t[0]).toBe(0);
});

test.each([
  [{}, { confounds: ["copy"] }, 8, /covariates \(copy\) explain it fully/],
  [{ test: "paired" }, {}, 8, /Nothing pairs/],
  [{ condition: "id" }, {}, 8, /needs two/],
  [{}, {}, 2, /too few/],
])("a design that cannot be tested is refused: %j %j", (settings, options, count, message) => {
  const records = people(count, (i) => ({ target: "ab"[i % 2], copy: i % 2 }));
  const attempt = () => analyse(records, noise(records), settings, options);
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(message);
});

describe("t agrees with SciPy and statsmodels", () => {
  const UNEQUAL = { variance: "unequal" };
  const values = [3.1, -0.4, 7.9, 5.2, -2.6, 0.3, 1.1, 0.8, -0.2, 1.9, 0.5, 1.4, -0.7, 0.9];
  const ages = [31, 45, 62, 50, 23, 38, 41, 56, 29, 66, 35, 47, 27, 52];
  const images = values.map((value) => Float32Array.of(value));
  const getGroup = (i) => (i < 5 ? "b" : "a");

  test("for unequal variances: ttest_ind(equal_var=False)", () => {
    const { t, degreesOfFreedom } = analyse(
      people(14, (i) => ({ target: getGroup(i) })),
      images,
      UNEQUAL,
    );
    expectClose([t[0], degreesOfFreedom[0]], [1.0360978, 4.1600897], 2e-5);
  });
  test("for a between-subject interaction: OLS with cov_type HC2, which a saturated model makes Aspin–Welch", () => {
    const records = people(14, (i) => ({ target: getGroup(i), sex: "fm"[i % 2] }));
    expectClose(analyse(records, images, { ...UNEQUAL, condition: "sex" }).t, [-0.3091209], 2e-5);
  });
  test("for a continuous target with a covariate: OLS with cov_type HC2", () => {
    const records = people(14, (i) => ({ target: ages[i], group: getGroup(i) }));
    expectClose(analyse(records, images, UNEQUAL, { confounds: ["group"] }).t, [2.4483448], 2e-5);
  });
  test("for families of unequal size and people with unequal numbers of rows: GLS", () => {
    const records = values.map((_, i) => ({
      id: `p${Math.min(i, 11)}`,
      family: `f${Math.floor(Math.sqrt(i))}`,
      target: i < 11 && i % 3 ? "a" : "b",
    }));
    const noiseModel = { clusterVariance: 0.5, unitVariance: 0.2, rowVariance: 0.3 };
    expectClose(
      analyse(records, images, {}, { validation: { group_by: ["family"] } }, noiseModel).t,
      [0.8220424],
      2e-5,
    );
  });
});

test("spline terms remove a curved effect that a linear covariate leaves", () => {
  const records = people(80, (i) => ({ target: i < 15 || i >= 65 ? "b" : "ab"[Number(i % 5 === 0)], age: i }));
  const images = records.map(({ age }) => Float32Array.of(((age - 40) / 15) ** 2 + random.normal()));
  const computeT = (confoundModel) => analyse(records, images, {}, { confounds: ["age"], confoundModel }).t[0];
  expect(computeT("linear")).toBeGreaterThan(6);
  expect(Math.abs(computeT("spline"))).toBeLessThan(3);
});

describe("the observations are", () => {
  const describeDesign = (records, settings) => {
    const { test: name, model, design } = analyse(records, noise(records), settings);
    return [name, model.observations.length, design.clusterName];
  };
  const createVisits = () => people(12, (i) => [0, 1].map((year) => ({ target: 20 + 4 * i + year })));

  test("a converter's two stages, in one cluster", () => {
    const records = people(12, (i) => (i ? { target: "ab"[i % 2] } : [{ target: "a" }, { target: "b" }]));
    expect(describeDesign(records)).toEqual(["two-sample", 13, "id"]);
  });
  test("visits, if age varies mostly between people", () => {
    expect(describeDesign(createVisits())).toEqual(["regression", 24, "id"]);
  });
  test("slopes under `test: paired`, or if the target varies mostly within people", () => {
    expect(describeDesign(createVisits(), { test: "paired" })).toEqual(["regression", 12, undefined]);
    expect(describeDesign(people(12, () => [0, 1, 2].map((target) => ({ target }))))).toEqual([
      "regression",
      12,
      undefined,
    ]);
  });
  test("the blocks of a single person", () => {
    const records = people(1, () => Array.from({ length: 60 }, (_, i) => ({ target: "ab"[Math.floor(i / 6) % 2] })));
    expect(describeDesign(records)).toEqual(["two-sample", 10, undefined]);
  });
});

test.each([
  ["pooled", false],
  ["unequal", false],
  ["unequal", true],
])("screening finds the peak and the hits of each permuted t map (%s, bound: %s)", (variance, hasPooledBound) => {
  const records = people(23, (i) => ({ target: random.normal(), age: i }));
  const noiseModel = { clusterVariance: 0, unitVariance: 1, rowVariance: 0, hasPooledBound };
  const { features, design, model, scales } = analyse(
    records,
    noise(records, 2061),
    { variance },
    { confounds: ["age"] },
    noiseModel,
  );
  const { draw } = createResampler(design, model, 1);
  const regressors = applyDraws(model, [1, 2, 3, 4, 5, 6, 7].map(draw));
  const hits = regressors.map(() => new Map());
  const onHit = (regressor, column, t) => hits[regressor].set(column, t);
  for (const [k, peak] of screen(features, { model, scales, regressors, threshold: 2, onHit }).entries()) {
    const { t } = tMap(features, { ...model, regressor: regressors[k].regressor });
    const columns = [...hits[k].keys()];
    const isClear = (column) => Math.abs(Math.abs(t[column]) - 2) > 1e-3;
    expect(columns.filter(isClear)).toEqual(
      [...t.keys()].filter((column) => isClear(column) && Math.abs(t[column]) > 2),
    );
    expectClose(
      [peak, [...hits[k].values()]],
      [Math.max(...t.map(Math.abs)), columns.map((column) => t[column])],
      // The weighted kernel rounds three products, and the pooled kernel one.
      variance === "pooled" ? 2e-4 : 3 * 2e-4,
    );
  }
});
