import { maskWhere } from "../../src/image/mask.ts";
import { createSmoother } from "../../src/image/smooth.ts";
import { featuresInMemory } from "../../src/numeric/features.ts";

export function box(side) {
  const affine = [
    [2, 0, 0, -side],
    [0, 2, 0, -side],
    [0, 0, 2, -side],
    [0, 0, 0, 1],
  ];
  return maskWhere({ shape: [side, side, side], affine }, () => true);
}

/** White noise, smoothed by `fwhm` mm and scaled to a mean square of 1. */
export function smoothNoise(mask, fwhm, random) {
  const field = new Float32Array(mask.voxels.length).map(() => random.normal());
  createSmoother(mask.grid, fwhm)(field);
  const scale = Math.sqrt(field.reduce((sum, value) => sum + value * value, 0) / field.length);
  return field.map((value) => value / scale);
}

/** Text is categorical, with its levels in alphabetical order. */
export function column(name, values) {
  if (typeof values[0] === "number") return { name, values: Float64Array.from(values) };
  const levels = [...new Set(values)].sort();
  return { name, levels, values: Float64Array.from(values, (value) => levels.indexOf(value)) };
}

/** A plan with one image source, from a record for each row of `images`. Records have an `id` and a `target`. */
export function planOf(records, images, parts, { confounds = [], validation = {} } = {}) {
  const columns = Object.fromEntries(
    Object.keys(records[0]).map((name) => [
      name,
      column(
        name,
        records.map((record) => record[name]),
      ),
    ]),
  );
  const source = {
    name: "grey",
    features: featuresInMemory(images, images[0].length),
    layout: { kind: "image", parts },
    trainingRows: records.map((_, row) => [row]),
    testRows: Int32Array.from(records.keys()),
    settings: { confounds },
  };
  return { target: columns.target, subject: columns.id, columns, sources: [source], validation, seed: 1 };
}
