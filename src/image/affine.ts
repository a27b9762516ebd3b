/** 4 × 4, row by row, with a last row of 0, 0, 0, 1. */
export type Affine = number[][];
export type Point = [number, number, number];

export const AXES = [0, 1, 2] as const;

export const perAxis = (value: (axis: number) => number): Point => [value(0), value(1), value(2)];

/** The affine whose first three rows have these entries; column 3 is the translation. */
export function affineFrom(entry: (row: number, column: number) => number): Affine {
  // Adding 0 turns −0 into 0.
  return [...AXES.map((row) => [0, 1, 2, 3].map((column) => entry(row, column) + 0)), [0, 0, 0, 1]];
}

export function transform(affine: Affine, [x, y, z]: Point): Point {
  return perAxis((row) => affine[row][0] * x + affine[row][1] * y + affine[row][2] * z + affine[row][3]);
}

/** The affine that applies `inner` and then `outer`. */
export function compose(outer: Affine, inner: Affine): Affine {
  return affineFrom((row, column) => outer[row].reduce((total, value, k) => total + value * inner[k][column], 0));
}

function cofactor(affine: Affine, row: number, column: number): number {
  const at = (down: number, across: number): number => affine[(row + down) % 3][(column + across) % 3];
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

/** The signed volume of a voxel: negative where the axes are left-handed. */
export function determinant(affine: Affine): number {
  return AXES.reduce<number>((total, column) => total + affine[0][column] * cofactor(affine, 0, column), 0);
}

export function invert(affine: Affine): Affine {
  const volume = determinant(affine);
  const linear = affineFrom((row, column) => (column < 3 ? cofactor(affine, column, row) / volume : 0));
  const origin = transform(
    linear,
    perAxis((row) => -affine[row][3]),
  );
  return affineFrom((row, column) => (column < 3 ? linear[row][column] : origin[row]));
}
