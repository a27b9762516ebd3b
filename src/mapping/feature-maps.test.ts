import { expect, test } from "vitest";
import { categorical, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { mean } from "../numeric/vector.ts";
import { applySaved } from "../pipeline/apply-saved.ts";
import { trainFinalModels } from "./final-models.ts";

test("a sensitivity map is the mean squared slope of the saved model's score, by finite differences", () => {
  const [people, width, step] = [40, 5, 1 / 64];
  const x = noise(1, people, width, (i, j) => 10 + (j ? 0 : 2 * (i % 2)));
  const target = categorical(
    "y",
    range(people, (i) => i % 2),
  );
  const [{ predictor, maps }] = trainFinalModels(
    planOf(target, [sourceOf("x", x, { model: { type: "svm", kernel: "rbf" } })]),
  );
  const scoresAt = (j, shift) => {
    const moved = sourceOf(
      "x",
      x.map((row) => row.with(j, row[j] + shift)),
    );
    return applySaved(predictor, { samples: people, source: () => moved }).score;
  };
  const expected = range(width, (j) => {
    const [above, below] = [scoresAt(j, step), scoresAt(j, -step)];
    return mean(above.map((score, i) => ((score - below[i]) / (2 * step)) ** 2));
  });
  const { values } = maps.find(({ kind }) => kind === "sensitivity");
  expectClose(
    values.map((value, j) => value / expected[j]),
    range(width, () => 1),
    1e-3,
  );
  expect(values[0]).toBe(Math.max(...values));
});
