import { expect, test } from "vitest";
import type { Features } from "../../numeric/features.ts";
import { stream } from "../../numeric/random.ts";
import { applySaved } from "../../pipeline/apply-saved.ts";
import type { SavedModel } from "../../pipeline/saved.ts";
import { standardDeviation } from "../../stats/descriptive.ts";
import { roundWeights } from "./round-weights.ts";

const ROW_COUNT = 20;

/** Each row is 1 on an interval of the columns, as a lesion map is. The weights are subset sums. */
function createProblem(width: number): { model: SavedModel; features: Features } {
  const random = stream(1, "intervals");
  const [centre, coefficients] = [new Float32Array(width), new Float32Array(width)];
  const rows = Array.from({ length: ROW_COUNT }, () => {
    const [start, alpha] = [random.below(width / 2), random.normal()];
    const row = new Float32Array(width).fill(1, start, start + random.below(width / 2));
    for (const [j, value] of row.entries()) {
      centre[j] += value / ROW_COUNT;
      coefficients[j] += (alpha * value) / width;
    }
    return row;
  });
  const read: Features["read"] = (row, first, into) => into.set(rows[row].subarray(first, first + into.length));
  const recipe = { step: { kind: "scale" as const, centre }, from: { source: "maps" } };
  return {
    model: { kind: "model", recipe, outputs: [{ coefficients, bias: 3 }], readout: { thresholds: [0] } },
    features: { rows: ROW_COUNT, columns: width, read },
  };
}

test("rounding leaves at most three weights, is repeatable, and changes the scores by under 5% of their SD", () => {
  const { model, features } = createProblem(100_000);
  const rounded = roundWeights(model, features) as SavedModel;
  expect(new Set(rounded.outputs[0].coefficients).size).toBeLessThanOrEqual(3);
  expect(new Set((rounded.recipe as { step: { centre: Float32Array } }).step.centre).size).toBe(2);
  expect(JSON.stringify(roundWeights(model, features)) === JSON.stringify(rounded)).toBe(true);
  const testRows = Int32Array.from({ length: ROW_COUNT }, (_, row) => row);
  const data = { samples: ROW_COUNT, source: () => ({ features, testRows }), covariates: () => expect.unreachable() };
  const [expected, actual] = [model, rounded].map((own) => applySaved(own, data).score);
  const error = Math.hypot(...actual.map((score, row) => score - expected[row])) / Math.sqrt(ROW_COUNT);
  expect(error).toBeLessThan(0.05 * standardDeviation(expected));
});

test("a model with too few features to average out the errors is not rounded", () => {
  const { model, features } = createProblem(100);
  expect(roundWeights(model, features)).toBeUndefined();
});
