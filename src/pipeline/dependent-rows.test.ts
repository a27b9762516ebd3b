import { describe, expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { mean } from "../numeric/vector.ts";
import { metric } from "../stats/metrics.ts";
import { scoresOf } from "./learn.ts";

const SUBJECT_COUNT = 40;
const targets = noise(1, SUBJECT_COUNT, 1).flat();
const createFeatures = (width) => noise(2, SUBJECT_COUNT, width, (i) => targets[i] / Math.sqrt(width));

/** One sample for each entry of `subjects`, which indexes the simulated participants. */
function createPlan(subjects, x, settings, rest = {}) {
  const values = subjects.map((subject) => targets[subject]);
  const isRegression = ["gpr", "ridge"].includes(settings.model.type);
  const target = isRegression
    ? numeric("y", values)
    : categorical(
        "y",
        values.map((value) => Number(value > 0)),
      );
  return planOf(target, [sourceOf("x", x, settings)], { subject: categorical("id", subjects), ...rest });
}

function fitAll(plan) {
  const analysis = createAnalysis(plan, 0);
  return analysis.fitSource(0, analysis.design.everyone(plan.target.values));
}

describe.each([5, 100])("with %i features", (width) => {
  const x = createFeatures(width);
  const fitSubjects = (subjects, model) =>
    fitAll(
      createPlan(
        subjects,
        subjects.map((i) => x[i]),
        { model },
      ),
    );
  const scoreFirstVisits = (fit) => fit.score(Int32Array.from(range(SUBJECT_COUNT))).score;

  // A row that is copied m times with weight 1 / m contributes the same terms to the normal equations. Only the centre
  // of the penalty's prior moves, with the mean diagonal, so the comparison is at the penalty that was found.
  test.each(["linear", "rbf"])("copies of a participant's row do not change %s ridge regression", (kernel) => {
    const model = { type: "ridge", kernel, gamma: 0.5 / width };
    const copied = fitSubjects([...range(SUBJECT_COUNT), 3, 3, 3, 8], model);
    const single = fitSubjects(range(SUBJECT_COUNT), { ...model, alpha: copied.choices().alpha });
    expect(copied.getRecord()).toEqual({ penalty: "cluster-evidence", subjects_weighted: true });
    expectClose(scoreFirstVisits(copied), scoreFirstVisits(single), 1e-5);
  });

  test("copies of a participant's row do not change LDA's direction or boundary", () => {
    const model = { type: "lda" };
    const copied = fitSubjects([...range(SUBJECT_COUNT), 3, 3, 3, 8], model);
    const single = fitSubjects(range(SUBJECT_COUNT), { ...model, shrinkage: copied.choices().shrinkage });
    const normalise = ({ learnt }) => {
      const { values } = scoresOf(learnt(), Int32Array.from(range(SUBJECT_COUNT)));
      return values.map((value) => value / Math.hypot(...values));
    };
    expectClose(normalise(copied), normalise(single), 1e-5);
  });
});

test("three similar visits predict as well as first visits, where the plain evidence overfits", () => {
  // The mean over 10 data sets, since the R² of one has a standard error of about 0.1.
  const computeR2 = (visitCount, model) => {
    const subjects = range(visitCount * SUBJECT_COUNT, (i) => i % SUBJECT_COUNT);
    const scores = range(10, (seed) => {
      const x = noise(10 + seed, SUBJECT_COUNT, 40, (i) => targets[i] / Math.sqrt(40));
      const retest = noise(20 + seed, subjects.length, 40);
      const rows = subjects.map((subject, i) => x[subject].map((value, j) => value + 0.3 * retest[i][j]));
      return metric("r2", heldOutOfPlan(createPlan(subjects, rows, { model }))[0]);
    });
    return mean(scores);
  };
  const firstVisits = computeR2(1, { type: "gpr" });
  expect(computeR2(3, { type: "gpr" })).toBeGreaterThan(firstVisits - 0.03);
  expect(computeR2(3, { type: "gpr", penalty: "evidence" })).toBeLessThan(firstVisits - 0.15);
});

describe("the record of a classifier", () => {
  const [x, subjects] = [createFeatures(5), range(SUBJECT_COUNT)];
  const dependent = { penalty: "inner-folds", recalibrated: true };

  test("has neither inner folds nor recalibration for independent rows", () => {
    for (const model of [{ type: "lda" }, { type: "gpc", prior: false }]) {
      const { penalty, recalibrated } = fitAll(createPlan(subjects, x, { model })).getRecord();
      expect([penalty, recalibrated]).toEqual([
        model.type === "lda" ? "evidence" : "evidence-without-prior",
        undefined,
      ]);
    }
  });

  test("has both for families", () => {
    const columns = [
      categorical(
        "family",
        subjects.map((subject) => subject >> 1),
      ),
    ];
    const validation = { folds: 5, repeats: 1, group_by: ["family"] };
    const plan = createPlan(subjects, x, { model: { type: "lda" } }, { columns, validation });
    expect(fitAll(plan).getRecord()).toMatchObject(dependent);
  });

  test("has both for a source with several training rows per sample", () => {
    const plan = createPlan(subjects, [...x, ...noise(4, SUBJECT_COUNT, 5, (i, j) => x[i][j])], {
      model: { type: "lda" },
    });
    plan.sources[0].trainingRows = subjects.map((subject) => [subject, subject + SUBJECT_COUNT]);
    plan.sources[0].testRows = Int32Array.from(subjects);
    expect(fitAll(plan).getRecord()).toMatchObject(dependent);
  });
});
