import { type Matrix, rowOf } from "../numeric/matrix.ts";
import { mean, sum, where } from "../numeric/vector.ts";

/** Scans × 6: three translations in mm, then three rotations in radians. */
export type Motion = Matrix;

export interface MotionSummary {
  /** Mean framewise displacement in mm (Power et al. 2012). */
  meanFd: number;
  /** The largest change of one parameter from one volume to the next, in mm and in degrees. */
  largestShift: number;
  largestTurn: number;
  flagged: boolean;
}

const HEAD_RADIUS_MM = 50;
const LIMIT_MM = 1;
const LIMIT_DEGREES = 1;

function movement(
  motion: Motion,
  from: number,
  to: number,
): Record<"translation" | "rotation" | "shift" | "turn", number> {
  const before = rowOf(motion, from);
  const change = rowOf(motion, to).map((value, k) => Math.abs(value - before[k]));
  const [shifts, turns] = [change.subarray(0, 3), change.subarray(3)];
  return {
    translation: sum(shifts),
    rotation: HEAD_RADIUS_MM * sum(turns),
    shift: Math.max(...shifts),
    turn: (Math.max(...turns) * 180) / Math.PI,
  };
}

const listSteps = (motion: Motion): ReturnType<typeof movement>[] =>
  Array.from({ length: motion.rows - 1 }, (_, scan) => movement(motion, scan, scan + 1));

const isLarge = ({ shift, turn }: { shift: number; turn: number }): boolean => shift > LIMIT_MM || turn > LIMIT_DEGREES;

/** The parts of the mean framewise displacement that the translations and the rotations contribute, in mm. */
export function computeMeanDisplacements(motion: Motion): { translation: number; rotation: number } {
  const steps = listSteps(motion);
  return {
    translation: mean(steps.map(({ translation }) => translation)),
    rotation: mean(steps.map(({ rotation }) => rotation)),
  };
}

export function summariseMotion(motion: Motion): MotionSummary {
  const steps = listSteps(motion);
  return {
    meanFd: mean(steps.map(({ translation, rotation }) => translation + rotation)),
    largestShift: steps.reduce((most, { shift }) => Math.max(most, shift), 0),
    largestTurn: steps.reduce((most, { turn }) => Math.max(most, turn), 0),
    flagged: steps.some(isLarge),
  };
}

/** The volumes at which the head jerks away and straight back, with neither neighbour doing the same. */
export function loneBadVolumes(motion: Motion): Int32Array {
  const moves = (from: number, to: number): boolean => isLarge(movement(motion, from, to));
  const jerks = (scan: number): boolean =>
    scan > 0 && scan < motion.rows - 1 && moves(scan - 1, scan) && moves(scan, scan + 1) && !moves(scan - 1, scan + 1);
  return where(motion.rows, (scan) => jerks(scan) && !jerks(scan - 1) && !jerks(scan + 1));
}

/** Passes volumes on to `add`, each bad one replaced by the mean of its neighbours. */
export function repairing(bad: Int32Array, add: (volume: Float32Array) => void): (volume: Float32Array) => void {
  let previous: Float32Array;
  let scan = 0;
  return (volume) => {
    if (bad.includes(scan - 1)) add(volume.map((value, v) => (value + previous[v]) / 2));
    if (bad.includes(scan++)) return;
    add(volume);
    if (bad.includes(scan)) previous = volume.slice();
  };
}
