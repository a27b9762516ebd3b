import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { leadingScore } from "../inference/cross-validate.ts";

const ROWS = 80;
const target = categorical(
  "y",
  range(ROWS, (i) => i % 2),
);
const subject = categorical(
  "person",
  range(ROWS, (i) => i >> 1),
);

/** Each person's two rows share large offsets, in all the features at once and in a few other directions. */
function offsetRows(effect) {
  const [offsets, directions] = [noise(1, ROWS / 2, 10), noise(2, 10, 200)];
  const offset = (i, j) => directions.reduce((total, row, k) => total + 10 * offsets[i >> 1][k] * row[j], 0);
  return noise(3, ROWS, 200, (i, j) => offset(i, j) + effect * target.values[i]);
}

const planFor = (x, model, y = target) => planOf(y, [sourceOf("x", x, { model })], { subject });

test.each(["gpc", "lda"])("%s finds a weak effect under large differences between people", (type) => {
  // The classes lie 4.2 noise SDs apart, which allows 98%. A penalty of the offsets' size leaves it near chance.
  expect(leadingScore(heldOutOfPlan(planFor(offsetRows(0.3), { type }))[0])).toBeGreaterThan(0.8);
});

test.each([{ type: "gpc" }, { type: "gpc", kernel: "rbf" }, { type: "lda" }])(
  "the penalty of %j reads nothing of a held-out person",
  (model) => {
    const x = offsetRows(0.1);
    const isOwn = (sample) => sample >> 1 === 30;
    const predictionFor = (rows, y) => {
      const analysis = createAnalysis(planFor(rows, model, y), 0);
      const { training, held } = analysis.design.split(y.values).find(({ held }) => held.some(isOwn));
      return analysis.fitSource(0, training).predict(held.filter((sample) => !isOwn(sample)));
    };
    const swapped = categorical(
      "y",
      range(ROWS, (i) => (i + Number(isOwn(i))) % 2),
    );
    const moved = x.map((row, i) => (isOwn(i) ? row.map((value) => -3 * value) : row));
    expect(predictionFor(moved, swapped)).toEqual(predictionFor(x, target));
  },
);
