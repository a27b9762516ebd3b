import { describe, expect, test } from "vitest";
import { dataFor, PIPELINES, planFor } from "../../test/support/pipelines.ts";
import { heldOutOfPlan, range } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { mean } from "../numeric/vector.ts";
import { metric, selectHeldOut } from "../stats/metrics.ts";
import { createAnalysis } from "./analysis.ts";
import { leadingScore } from "./cross-validate.ts";
import { observeFolds } from "./observe.ts";

/** In the last fold, so that whatever the earlier folds cache has seen this person. */
const PERSON = 7;

/** The last model's scores in that person's fold. */
const scoresInFold = (plan, keep = (_sample) => true) => {
  const heldOut = heldOutOfPlan(plan).at(-1);
  return selectHeldOut(heldOut, (entry) => heldOut.fold[entry] === PERSON % 4 && keep(heldOut.sample[entry])).score;
};

const relabelled = (data) => ({ ...data, y: data.y.with(PERSON, data.y[0]) });
const mapRows = (data, change) => ({ ...data, sources: data.sources.map((x) => x.map(change)) });
const refeatured = (data) =>
  mapRows(data, (row, i) => (i === PERSON ? row.map((value, j) => 5 * Math.cos(j) - 3 * value) : row));

/** Whether the held-out person's label moves any score in their fold, and whether their features move another's. */
function leaks(makePlan, data) {
  const differ = (a, b) => a.some((value, i) => !Object.is(value, b[i]));
  const others = (sample) => sample !== PERSON;
  return {
    label: differ(scoresInFold(makePlan(data)), scoresInFold(makePlan(relabelled(data)))),
    features: differ(scoresInFold(makePlan(data), others), scoresInFold(makePlan(refeatured(data)), others)),
  };
}

const scoresOf = (plan) => {
  const { score, probability } = heldOutOfPlan(plan).at(-1);
  return probability ?? score;
};

describe.each(PIPELINES)("$name", (pipeline) => {
  const makePlan = (data) => planFor(pipeline, data);
  const isImageOnly = pipeline.settings.select?.[0].method === "clusters";

  test.each(isImageOnly ? [60] : [60, 8])("leaks not one bit of a held-out row, with %i features", (width) => {
    expect(leaks(makePlan, dataFor(pipeline, width))).toEqual({ label: false, features: false });
  });

  test("learns a planted effect", () => {
    const heldOut = heldOutOfPlan(makePlan(dataFor(pipeline))).at(-1);
    if (heldOut.classes) expect(leadingScore(heldOut)).toBeGreaterThan(1 / heldOut.classes + 0.03);
    else expect(metric("r", heldOut)).toBeGreaterThan(0.15);
  });

  // An SVM stops within 1e-3 of its optimum, wherever rounding has led it.
  test.skipIf(pipeline.units)("has no units: features × 1000 + 5000 give the same result", () => {
    const data = dataFor(pipeline);
    const rescaled = mapRows(data, (row) => row.map((value) => 1000 * value + 5000));
    expectClose(scoresOf(makePlan(rescaled)), scoresOf(makePlan(data)), 5e-3);
  });

  // Constant columns change no inner product, but make a narrow source wide.
  test.skipIf(pipeline.settings.select)("gives the same result by the feature route and the Gram route", () => {
    const data = dataFor(pipeline, 8);
    const widened = mapRows(data, (row) => [...row, ...range(100, () => 0)]);
    const [narrow, wide] = [data, widened].map((own) => heldOutOfPlan(makePlan(own)).at(-1).score);
    expectClose(wide, narrow, 5e-3);
  });
});

test.each(PIPELINES.filter(({ outliers, visits }) => outliers || visits))(
  "$name takes the path that it is there to test",
  (pipeline) => {
    const plan = planFor(pipeline, dataFor(pipeline, 8));
    const analysis = createAnalysis(plan, 0);
    const { records } = observeFolds(analysis, analysis.design.split(plan.target.values))[PERSON % 4];
    expect(records[0].capped).toBe(pipeline.outliers === "typos" || undefined);
    expect(records.at(-1).penalty).toBe(pipeline.visits ? "inner-folds" : "evidence");
  },
);

describe("the leak test itself", () => {
  const pipeline = PIPELINES.find(({ name }) => name === "tree of GPs");
  const data = dataFor(pipeline);

  test("catches features that were scaled by everyone's range", () => {
    const scaled = (x) =>
      x.map((row) => row.map((value, j) => value / Math.max(...x.map((other) => Math.abs(other[j])))));
    const leaky = (own) => planFor(PIPELINES[0], { ...own, sources: own.sources.map(scaled) });
    expect(leaks(leaky, data)).toEqual({ label: false, features: true });
  });

  test("catches features that were weighted by everyone's labels", () => {
    const weighted = (x, y) =>
      x.map((row) => row.map((value, j) => value * mean(x.map((other, i) => other[j] * (y[i] - 0.5)))));
    const leaky = (own) => planFor(PIPELINES[0], { ...own, sources: own.sources.map((x) => weighted(x, own.y)) });
    expect(leaks(leaky, data).label).toBe(true);
  });

  test("catches the published stacking protocol", () => {
    const published = (own) => {
      const plan = planFor({ ...pipeline, method: "logistic" }, own);
      return { ...plan, combine: { ...plan.combine, protocol: "published" } };
    };
    expect(leaks(published, data)).toEqual({ label: true, features: true });
  });
});
