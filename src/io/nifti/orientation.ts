import { type Affine, affineFrom, determinant, type Point, perAxis } from "../../image/affine.ts";
import { voxelSizes } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import { argmax } from "../../numeric/vector.ts";
import type { Fields } from "./fields.ts";
import { refuse, refuseDamaged } from "./refusal.ts";

/** In mm. Whatever lies outside is no scan of a brain. */
const VOXEL_SIDE = { least: 0.01, most: 1000 };
const MILLIMETRES_PER_UNIT: Record<number, number> = { 1: 1000, 3: 0.001 };

/** A side of 0 stands for 1, as in nibabel. */
const sidesOf = (fields: Fields): Point => perAxis((axis) => Math.abs(fields.get("pixdim", axis + 1)) || 1);

/** Method 2 of nifti1.h. Undefined if the quaternion is too long for rounding to explain. */
function qformOf(fields: Fields): Affine | undefined {
  const stored = perAxis((axis) => fields.get("quatern", axis));
  const norm = Math.hypot(...stored);
  if (!(norm < 1.01)) return undefined;
  // Near a half turn, the rounding of b, c and d would otherwise be magnified into a tilt.
  const halfTurn = 1 - norm ** 2 < 3 * 2 ** -23;
  const [b, c, d] = halfTurn ? stored.map((part) => part / norm) : stored;
  const a = halfTurn ? 0 : Math.sqrt(1 - norm ** 2);
  const rotation = [
    [a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)],
    [2 * (b * c + a * d), a * a + c * c - b * b - d * d, 2 * (c * d - a * b)],
    [2 * (b * d - a * c), 2 * (c * d + a * b), a * a + d * d - b * b - c * c],
  ];
  const sides = sidesOf(fields);
  if (fields.get("pixdim", 0) < 0) sides[2] *= -1;
  return affineFrom((row, column) => (column < 3 ? rotation[row][column] * sides[column] : fields.get("qoffset", row)));
}

/** What SPM and nibabel assume: the first axis runs from right to left, and 0 mm is at `origin` or the centre. */
function assumedAffine(sides: Point, shape: Point, origin?: Point): Affine {
  const steps = [-sides[0], sides[1], sides[2]];
  const zero = origin ?? perAxis((axis) => (shape[axis] - 1) / 2);
  return affineFrom((row, column) => (column === 3 ? -zero[row] * steps[row] : row === column ? steps[row] : 0));
}

/** SPM reverses the second or third axis for a negative side. FSL's negative first side restates the default. */
function getAnalyzeSides(fields: Fields): Point {
  const sides = sidesOf(fields);
  return perAxis((axis) => (axis > 0 && fields.get("pixdim", axis + 1) < 0 ? -sides[axis] : sides[axis]));
}

/** SPM's origin counts from 1. Other programs leave zeros or text there. */
function spmOrigin(fields: Fields, shape: Point): Point | undefined {
  const origin = perAxis((axis) => fields.get("origin", axis));
  const plausible = origin.some(Boolean) && origin.every((at, axis) => at > -shape[axis] && at < 2 * shape[axis]);
  return plausible ? perAxis((axis) => origin[axis] - 1) : undefined;
}

function codedOrientation(fields: Fields, file: string): Omit<Grid, "shape"> | undefined {
  const [sformCode, qformCode] = [fields.get("sform_code"), fields.get("qform_code")];
  const qform = qformCode > 0 ? qformOf(fields) : undefined;
  if (sformCode > 0) {
    const sform = affineFrom((row, column) => fields.get("srow", 4 * row + column));
    if (qform && determinant(qform) * determinant(sform) < 0) {
      const remedy =
        "Find out which is right, and copy it over the other (fslorient -copysform2qform, or the reverse).";
      refuse(file, "image-handedness", "The sform and the qform disagree about which side is left.", remedy);
    }
    return { affine: sform, spaceCode: sformCode };
  }
  if (qformCode > 0 && !qform) refuseDamaged(file, "The qform is not a rotation.");
  return qform && { affine: qform, spaceCode: qformCode };
}

/** Metres and microns are converted, unless the voxel size shows that the numbers are millimetres after all. */
function inMillimetres(affine: Affine, unitCode: number): Affine {
  const factor = MILLIMETRES_PER_UNIT[unitCode] ?? 1;
  const plausible = voxelSizes({ affine }).every((side) => side * factor >= VOXEL_SIDE.least && side * factor <= 50);
  return plausible ? affineFrom((row, column) => affine[row][column] * factor) : affine;
}

/** The grid has no `spaceCode` if the header does not say how it lies. */
export function gridOf(fields: Fields, shape: Point, isAnalyze: boolean, file: string): Grid {
  const stated = isAnalyze
    ? { affine: assumedAffine(getAnalyzeSides(fields), shape, spmOrigin(fields, shape)) }
    : (codedOrientation(fields, file) ?? { affine: assumedAffine(sidesOf(fields), shape) });
  const affine = isAnalyze ? stated.affine : inMillimetres(stated.affine, fields.get("xyzt_units") & 7);
  const sides = voxelSizes({ affine });
  const usable =
    affine.flat().every(Number.isFinite) &&
    sides.every((side) => side >= VOXEL_SIDE.least && side <= VOXEL_SIDE.most) &&
    Math.abs(determinant(affine)) > 1e-3 * sides[0] * sides[1] * sides[2];
  if (!usable) {
    const size = sides.map((side) => side.toPrecision(3)).join(" × ");
    refuseDamaged(file, `The header's affine does not describe a usable grid (its voxels measure ${size} mm).`);
  }
  return { shape, ...stated, affine };
}

/** The quaternion (b, c, d) of an affine whose axes are at right angles, and otherwise undefined. Shepperd (1978). */
export function quaternionOf(affine: Affine): Point | undefined {
  const sides = voxelSizes({ affine });
  sides[2] *= Math.sign(determinant(affine));
  const r = affineFrom((row, column) => (column < 3 ? affine[row][column] / sides[column] : 0));
  const cosine = (i: number, j: number): number => r[0][i] * r[0][j] + r[1][i] * r[1][j] + r[2][i] * r[2][j];
  if (Math.hypot(cosine(0, 1), cosine(0, 2), cosine(1, 2)) > 1e-5) return undefined;
  // Row k is 4 q[k] q, for q = (a, b, c, d). The row with the largest diagonal entry is the most exact.
  const products = [
    [1 + r[0][0] + r[1][1] + r[2][2], r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1]],
    [r[2][1] - r[1][2], 1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0]],
    [r[0][2] - r[2][0], r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1]],
    [r[1][0] - r[0][1], r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2]],
  ];
  const best = products[argmax(products.map((row, k) => row[k]))];
  const length = Math.hypot(...best) * (best[0] < 0 ? -1 : 1);
  return perAxis((axis) => best[axis + 1] / length);
}
