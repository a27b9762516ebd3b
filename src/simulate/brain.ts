// A cartoon of a brain, of about the size and place of the MNI template's.
import { affineFrom, type Point, perAxis } from "../image/affine.ts";
import { millimetresOf } from "../image/grid.ts";
import { maskWhere } from "../image/mask.ts";
import type { Mask } from "../image/types.ts";

type Ellipsoid = [centre: Point, radii: Point];

// Each shape is mirrored about the midline.
const LOBES: Ellipsoid[] = [
  [
    [12, -18, 22],
    [56, 82, 54],
  ], // cerebrum
  [
    [16, 34, 6],
    [36, 36, 30],
  ], // frontal pole
  [
    [16, -72, 6],
    [34, 32, 26],
  ], // occipital pole
  [
    [40, -18, -12],
    [28, 46, 26],
  ], // temporal lobe
  [
    [20, -62, -32],
    [32, 26, 22],
  ], // cerebellum
  [
    [0, -26, -28],
    [13, 14, 32],
  ], // brain stem
];
const NUCLEI: Ellipsoid[] = [
  [
    [11, -18, 6],
    [9, 14, 9],
  ], // thalamus
  [
    [20, 6, 0],
    [12, 14, 12],
  ], // striatum
  [
    [27, -16, -17],
    [10, 20, 9],
  ], // hippocampus and amygdala
];
const VENTRICLE: Ellipsoid = [
  [10, -10, 21],
  [6, 30, 7],
];

const FIRST_CORNER: Point = [78, -112, -66];
const EXTENT: Point = [156, 190, 152];
const CORTEX_MM = 9;
const ALIGNED_SPACE = 2;

/** Roughly how many mm a point lies inside a shape. */
function depthIn([centre, radii]: Ellipsoid, [x, y, z]: Point): number {
  const squared = ((Math.abs(x) - centre[0]) / radii[0]) ** 2 + ((y - centre[1]) / radii[1]) ** 2;
  return (1 - Math.sqrt(squared + ((z - centre[2]) / radii[2]) ** 2)) * Math.min(radii[0], radii[1], radii[2]);
}

const depthInAny = (shapes: Ellipsoid[], point: Point): number =>
  shapes.reduce((most, shape) => Math.max(most, depthIn(shape, point)), Number.NEGATIVE_INFINITY);

/** From 0 to 1 over a few mm around 0. */
const edge = (millimetres: number): number => 1 / (1 + Math.exp(-millimetres / 1.2));

export type Tissue = "grey" | "white";

/** The share of each tissue at a point inside the brain. */
export function tissueAt(point: Point): Record<Tissue, number> {
  const [x, y, z] = [Math.abs(point[0]), point[1], point[2]];
  const folds = Math.sin(x / 5 + Math.sin(z / 9)) + Math.sin(y / 5.5 + Math.sin(x / 8)) + Math.sin(z / 4.5 + y / 17);
  const fromFissure = z > 26 || y > 28 || y < -48 ? x : Number.POSITIVE_INFINITY;
  const depth = Math.min(depthInAny(LOBES, point), fromFissure);
  const solid = edge(depth - 0.5) * edge(-depthIn(VENTRICLE, point));
  const white = edge(depth - CORTEX_MM - 2.5 * folds) * edge(-depthInAny(NUCLEI, point));
  return { grey: solid * (1 - white), white: solid * white };
}

export interface Brain {
  mask: Mask;
  /** The centre of each of the mask's voxels. */
  points: Point[];
}

/** On a grid that runs from right to left, as SPM's and FSL's do. */
export function brainOf(voxelMm: number): Brain {
  const steps = [-voxelMm, voxelMm, voxelMm];
  const first = FIRST_CORNER.map((corner) => Math.round(corner / voxelMm) * voxelMm);
  const grid = {
    shape: perAxis((axis) => Math.round(EXTENT[axis] / voxelMm) + 1),
    affine: affineFrom((row, column) => (column === 3 ? first[row] : row === column ? steps[row] : 0)),
    spaceCode: ALIGNED_SPACE,
  };
  const mask = maskWhere(grid, (voxel) => depthInAny(LOBES, millimetresOf(grid, voxel)) > 0);
  return { mask, points: Array.from(mask.voxels, (voxel) => millimetresOf(grid, voxel)) };
}
