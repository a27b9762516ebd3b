import { expect, test } from "vitest";
import { DESIGN, findingsOf, modelOf, sourceOf } from "../../test/support/findings.ts";
import { listCautions } from "./cautions.ts";
import { describeFinding } from "./finding.ts";
import { chooseLeads, listNamedModels } from "./leads.ts";

function describeHeader(fields) {
  const { results } = findingsOf(fields);
  const leads = chooseLeads(listNamedModels(results), results);
  return [...describeFinding(leads[0], results, false), ...listCautions(leads, results)]
    .join(" ")
    .replaceAll("\u00a0", " ");
}

const headerOf = (model) =>
  describeHeader({ models: { grey: model }, task: model.classes ? "classification" : "regression" });

const around = (centre, step) => ({
  null_distribution: Array.from({ length: 100 }, (_, k) => centre + (k % 2 ? step : -step)),
});

test("a score below chance is never called better than chance, whatever its p", () => {
  const text = headerOf(modelOf(0.47, { p_value: 0.01 }));
  expect(text).toContain("but no better than guessing");
  expect(text).not.toContain("better than chance");
});

test("permutations that score well above chance are pointed out", () => {
  expect(headerOf(modelOf(0.9, { permutations: around(0.75, 0.05) }))).toContain("a balanced accuracy of 75.0%. So");
  expect(headerOf(modelOf(0.9, { permutations: around(0.51, 0.05) }))).not.toContain("Even when");
  // An RMSE of 1 at R² = 0.75 means a variance of 4, of which an RMSE of √2 explains half.
  const regression = { classes: undefined, metrics: { rmse: 1, r2: 0.75 }, intervals: {} };
  expect(headerOf(modelOf(0, { ...regression, permutations: around(Math.SQRT2, 0) }))).toContain("an R² of 0.50");
  expect(headerOf(modelOf(0, { ...regression, permutations: around(2.1, 0.1) }))).not.toContain("Even when");
});

test("a model is credited only with the classes that the new samples have", () => {
  const classes = ["early", "middle", "late"];
  const withoutMiddle = [
    [3, 1, 1],
    [0, 0, 0],
    [3, 1, 1],
  ];
  const text = headerOf(modelOf(0.4, { classes, confusion: withoutMiddle, p_value: 0.01 }));
  expect(text).toMatch(/classified “late” versus “early” .*chance is 50%.*no better than guessing/);
  const lateOnly = { metrics: { accuracy: 0.2 }, intervals: {}, confusion: withoutMiddle.with(0, [0, 0, 0]) };
  expect(headerOf(modelOf(0, { classes, ...lateOnly }))).toContain("all of one class, “late”, so");
});

test("a p-value whose null distribution is not centred on chance is no verdict about chance", () => {
  const raised = headerOf(modelOf(0.8, { p_value: 0.3, permutations: around(0.75, 0.05) }));
  expect(raised).toContain("not clearly better than with shuffled labels (p = 0.30), which averaged 75.0%.");
  const lowered = headerOf(modelOf(0.53, { p_value: 0.01, permutations: around(0.4, 0.05) }));
  expect(lowered).toContain("is better than with shuffled labels (p = 0.010), which averaged 40.0%.");
  expect(raised + lowered).not.toContain("better than chance");
});

test("a CI that disagrees with the p-value is pointed out", () => {
  expect(headerOf(modelOf(0.58, { p_value: 0.02 }))).toContain("CI includes chance, but");
  expect(headerOf(modelOf(0.65, { p_value: 0.07 }))).toContain("CI excludes chance, but");
  expect(headerOf(modelOf(0.65, { p_value: 0.02 }))).not.toContain("the p-value is the test");
});

test("a score that prints as chance is called neither better nor worse", () => {
  for (const accuracy of [0.4997, 0.5003]) {
    const text = headerOf(modelOf(accuracy, { p_value: 0.04 }));
    expect(text).toMatch(/50\.0%.*no better than guessing/);
    expect(text).not.toContain("below chance");
  }
  expect(headerOf(modelOf(0, { classes: undefined, metrics: { rmse: 1, r2: -0.003 } }))).not.toContain("negative R²");
});

test("a small source does not lead by its raw score", () => {
  const models = {
    small: modelOf(0.8, {
      source: "small",
      samples: 24,
      intervals: { balanced_accuracy: [0.52, 0.93] },
      p_value: null,
    }),
    large: modelOf(0.7, { source: "large", samples: 300, p_value: null }),
  };
  expect(describeHeader({ models })).toMatch(/strongest evidence of 2, “large”.*not directly comparable/);
});

test("sources of equal size that are missing for different people are not called comparable", () => {
  const models = { a: modelOf(0.8, { source: "a" }), b: modelOf(0.7, { source: "b" }) };
  const sources = { a: sourceOf(), b: sourceOf() };
  expect(describeHeader({ models, sources })).toContain("The best of 2 sources, “a”");
  expect(describeHeader({ models, sources, design: { ...DESIGN, samples: 6 } })).toContain("not directly comparable");
});

test("a source that is significant after correction leads one with a better score that is not", () => {
  const models = {
    a: modelOf(0.8, { source: "a", p_value: 0.04, p_value_familywise: 0.07 }),
    b: modelOf(0.7, { source: "b", p_value: 0.01, p_value_familywise: 0.02 }),
  };
  expect(describeHeader({ models })).toMatch(/“b”.*is better than chance \(family-wise p = 0.020.*Another source/);
});

test("one converter does not silence the caution on recognising people", () => {
  const design = { ...DESIGN, splits_people: true, within_people: true };
  expect(describeHeader({ design })).toContain("most have one group, so it can score by recognising them");
});

test("people with several samples are held out whole, unless leave_out splits them", () => {
  const design = { ...DESIGN, samples: 12 };
  expect(describeHeader({ design })).toContain("in held-out people");
  expect(describeHeader({ design: { ...design, splits_people: true } })).toContain("in held-out samples");
});

test("a large drop is put down to confounding only where the target is associated with the confounds", () => {
  const describeDrop = (variance_explained, interval) => {
    const drop = { difference: 0.2, interval };
    const adjustment = { columns: ["site"], variance_explained, unadjusted: modelOf(0.9), drop };
    return headerOf(modelOf(0.7, { adjustment }));
  };
  expect(describeDrop(0.4, [0.1, 0.3])).toMatch(/90\.0% instead of 70\.0%.*site explains 40%.*cannot separate/);
  expect(describeDrop(0.01, [0.1, 0.3])).toContain("confounding is an unlikely cause");
  expect(describeDrop(0.4, [-0.1, 0.5])).not.toContain("Without adjustment");
});
