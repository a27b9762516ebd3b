import { columnOf, type Matrix, zeros } from "../numeric/matrix.ts";
import { where } from "../numeric/vector.ts";
import { type Basis, residuals } from "./basis.ts";
import { scanTime, type TaskEvent, type Timing } from "./design.ts";
import type { Estimator } from "./estimator.ts";

export interface BlockMeans {
  kind: "block-means";
  /** What is removed from each voxel first: its mean, drifts and confounds. */
  basis: Basis;
  /** The scans of each block, but for the marked ones. */
  blocks: Int32Array[];
}

/** The time to the peak of the canonical response. */
const RESPONSE_LAG_SECONDS = 5;

/**
 * The multiple of the TR nearest to the response's lag, and at least one TR. A multiple keeps the number of scans in a
 * block. It is shortened where a block at `onset` would otherwise begin after the last scan.
 */
export function getDefaultBlockDelay(timing: Timing, onset: number): number {
  const remainingScans = Math.floor((scanTime(timing, timing.scans - 1) - onset) / timing.tr + 1e-9);
  return timing.tr * Math.max(1, Math.min(Math.round(RESPONSE_LAG_SECONDS / timing.tr), remainingScans));
}

/** The scans within a block, once it has been moved `delay` seconds later. */
export function scansOfBlock({ onset, duration }: TaskEvent, timing: Timing, delay: number): Int32Array {
  // Blocks often begin exactly on a scan, which rounding must not move to the wrong side.
  const start = onset + delay - 1e-6;
  return where(timing.scans, (scan) => scanTime(timing, scan) >= start && scanTime(timing, scan) < start + duration);
}

/** A confound that marks one scan leaves it a residual of 0, which would pull its block's mean towards nothing. */
export function markedScans({ design }: Basis): Set<number> {
  const marked = new Set<number>();
  for (let column = 0; column < design.columns; column++) {
    const values = columnOf(design, column);
    const usual = values.toSorted()[values.length >> 1];
    const others = where(values.length, (scan) => values[scan] !== usual);
    if (others.length === 1) marked.add(others[0]);
  }
  return marked;
}

/** The mean of the residuals over a block is the series' product with the residuals of the averaging weights. */
export function blockMeanEstimator({ basis, blocks }: BlockMeans): Estimator {
  const averaging: Matrix = zeros(basis.design.rows, blocks.length);
  for (const [block, scans] of blocks.entries()) {
    for (const scan of scans) averaging.data[scan * blocks.length + block] = 1 / scans.length;
  }
  return { probes: residuals(basis, averaging), estimate: ({ products }) => ({ effects: products }) };
}
