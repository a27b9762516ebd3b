import type { Point } from "../image/affine.ts";
import { argmax } from "../numeric/vector.ts";

/** Landmarks of the cartoon brain's right half, in mm. */
const LANDMARKS = {
  amygdala: [24, -2, -18],
  hippocampus: [28, -26, -12],
  striatum: [14, 10, -2],
  thalamus: [10, -20, 8],
  insula: [40, 12, 2],
  "anterior cingulate": [8, 38, 12],
  "orbitofrontal cortex": [22, 48, -10],
  "prefrontal cortex": [38, 30, 30],
  "motor cortex": [34, -16, 54],
  "parietal cortex": [40, -56, 40],
  precuneus: [8, -56, 40],
  "temporal cortex": [56, -22, -6],
  "fusiform gyrus": [38, -52, -14],
  "occipital cortex": [18, -86, 6],
  cerebellum: [22, -62, -36],
  "brain stem": [5, -26, -36],
} satisfies Record<string, Point>;

export type Site = `${"left" | "right"} ${keyof typeof LANDMARKS}`;

export const SITES = Object.fromEntries(
  Object.entries(LANDMARKS).flatMap(([name, [x, y, z]]) => [
    [`left ${name}`, [-x, y, z]],
    [`right ${name}`, [x, y, z]],
  ]),
) as Record<Site, Point>;

/** A planted effect is strongest at its site, and fades to nothing at this distance. */
export const EFFECT_RADIUS_MM = 18;

const squaredDistance = (a: Point, b: Point): number => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2;

export function effectAt(site: Site, point: Point): number {
  return Math.max(0, 1 - squaredDistance(SITES[site], point) / EFFECT_RADIUS_MM ** 2);
}

const CENTRES = Object.values(SITES);

/** The atlas's region at a point: the nearest site, counted from 1. */
export function regionAt(point: Point): number {
  return 1 + argmax(CENTRES.map((centre) => -squaredDistance(centre, point)));
}
