import { expect, test } from "vitest";
import { categorical, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { computeVarianceExplained, createUnadjustedPlan, listPredictiveColumns } from "./adjustment.ts";

const createSource = (name, rowCount, settings = {}) => sourceOf(name, noise(1, rowCount, 2), settings);

test("the variance explained is the adjusted R² of the one-way ANOVA, however often a person is repeated", () => {
  // Between sites 54 on 1 degree of freedom, within 4 on 4: 1 − (4 / 4) / (58 / 5).
  for (const copyCount of [1, 3]) {
    const repeat = (values) => values.flatMap((value) => range(copyCount, () => value));
    const plan = planOf(numeric("age", repeat([1, 2, 3, 7, 8, 9])), [createSource("x", 6 * copyCount)], {
      columns: [categorical("site", repeat([..."aaabbb"]))],
      subject: categorical("id", repeat(range(6))),
    });
    expect(computeVarianceExplained(plan, ["site"])).toBeCloseTo(1 - 5 / 58, 12);
  }
});

test("for two classes and two sites it is the adjusted φ²", () => {
  // The table is 8, 2 / 2, 8, so φ = 0.6.
  const labels = range(20, (i) => Number(i < 2 || i >= 12));
  const plan = planOf(categorical("y", labels), [createSource("x", 20)], {
    columns: [
      categorical(
        "site",
        range(20, (i) => i < 10),
      ),
    ],
  });
  expect(computeVarianceExplained(plan, ["site"])).toBeCloseTo(1 - (0.64 * 19) / 18, 12);
});

test("a site predicts the target in k folds, but not when it is left out or alone trains", () => {
  const source = createSource("x", 30, { harmonise: { by: "site" }, confounds: ["iq"] });
  const columns = [
    categorical(
      "site",
      range(30, (i) => i % 3),
    ),
    numeric("iq", range(30, Math.sin)),
  ];
  const listColumns = (fields) =>
    listPredictiveColumns(planOf(numeric("age", range(30)), [source], { columns, ...fields }));
  expect(listColumns({})).toEqual(["site", "iq"]);
  expect(listColumns({ validation: { leave_out: "site" } })).toEqual(["iq"]);
  expect(listColumns({ trainOn: { conditions: [{ column: "site", values: [0, 1] }] } })).toEqual(["iq"]);
});

test("only the models that adjustment affects are rerun, on the Gram matrices that exist", () => {
  const adjusted = { ...createSource("adjusted", 6, { confounds: ["iq"] }), gram: new Float64Array(36) };
  const sources = [createSource("a", 6), createSource("b", 6), adjusted];
  const createPlan = (fields) => createUnadjustedPlan(planOf(numeric("age", range(6)), sources, fields));
  expect(createPlan({ sources: sources.slice(0, 2) })).toBeUndefined();
  const alone = createPlan({ combine: { sources: ["a", "b"] } });
  expect(alone).toMatchObject({ sources: [{ name: "adjusted", settings: { confounds: [] } }], combine: undefined });
  expect(alone.sources[0].gram).toBe(adjusted.gram);
  const combined = createPlan({ combine: { sources: ["a", "adjusted"] } });
  expect(combined.sources.map(({ name }) => name)).toEqual(["a", "adjusted"]);
});
