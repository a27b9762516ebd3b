import { createAnalysis } from "../../src/inference/analysis.ts";
import { crossValidate } from "../../src/inference/cross-validate.ts";
import { featuresInMemory } from "../../src/numeric/features.ts";
import { stream } from "../../src/numeric/random.ts";

export const range = (count, valueAt = (i) => i) => Array.from({ length: count }, (_, i) => valueAt(i));

export const categorical = (name, values) => {
  const levels = [...new Set(values.map(String))].sort();
  return { name, levels, values: Float64Array.from(values, (value) => levels.indexOf(String(value))) };
};

export const numeric = (name, values) => ({ name, values: Float64Array.from(values) });

/** Simulated features: standard normal noise, plus `effect(row, column)`. */
export function noise(seed, rows, columns, effect = (_row, _column) => 0) {
  const random = stream(seed, "noise");
  return range(rows, (i) => range(columns, (j) => random.normal() + effect(i, j)));
}

export function sourceOf(name, x, settings = {}) {
  return {
    name,
    features: featuresInMemory(
      x.map((row) => Float32Array.from(row)),
      x[0].length,
    ),
    layout: { kind: "table", features: range(x[0].length, (j) => ({ column: `x${j}`, offset: 0 })) },
    hasMissingValues: x.some((row) => row.some(Number.isNaN)),
    trainingRows: x.map((_, i) => [i]),
    testRows: Int32Array.from(x.keys()),
    settings: { scale: "centre", select: [], confounds: [], model: { type: "gpc" }, ...settings },
  };
}

/** A plan over `sources`, with one row a person and 5 folds unless `rest` says otherwise. */
export function planOf(target, sources, { columns = [], ...rest } = {}) {
  return {
    task: target.levels ? "classification" : "regression",
    target,
    subject: categorical(
      "id",
      range(target.values.length, (i) => 1e5 + i),
    ),
    columns: Object.fromEntries(columns.map((column) => [column.name, column])),
    sources,
    model: sources[0].settings.model,
    validation: { folds: 5, repeats: 1 },
    reportBy: [],
    relate: [],
    seed: 1,
    ...rest,
  };
}

/** Each model's held-out predictions under the real labels. */
export const heldOutOfPlan = (plan) => crossValidate(createAnalysis(plan, 1e8), 0);
