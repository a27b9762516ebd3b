import { type Matrix, matrixFrom, transpose } from "../numeric/matrix.ts";
import { mean } from "../numeric/vector.ts";
import { response } from "./hrf.ts";

/** Times are in seconds from the start of the first scan. */
export interface TaskEvent {
  condition: string;
  onset: number;
  duration: number;
  /** The parametric modulation, which multiplies the response. Default: 1. */
  amplitude?: number;
}

export interface Timing {
  scans: number;
  tr: number;
  /** The moment that each volume stands for, as a fraction of the TR. */
  sliceTimeRef: number;
}

export interface Regressor {
  name: string;
  /** One for each scan. */
  values: Float64Array;
}

export const scanTime = ({ tr, sliceTimeRef }: Timing, scan: number): number => (scan + sliceTimeRef) * tr;

/** Whether the scans catch the bulk of an event's response. An estimate from its first or last trace is noise. */
export function isObserved({ onset, duration }: TaskEvent, timing: Timing): boolean {
  const [risenAfter, fallenAfter] = [3, 8];
  return (
    onset + risenAfter <= scanTime(timing, timing.scans - 1) && onset + duration + fallenAfter >= scanTime(timing, 0)
  );
}

/** The responses to overlapping events add. */
export function eventRegressor(name: string, events: readonly TaskEvent[], timing: Timing): Regressor {
  const values = new Float64Array(timing.scans);
  for (const { onset, duration, amplitude = 1 } of events) {
    for (let scan = 0; scan < timing.scans; scan++)
      values[scan] += amplitude * response(scanTime(timing, scan) - onset, duration);
  }
  return { name, values };
}

/** The orthonormal discrete cosines whose periods are at least `cutoff` seconds. */
export function driftRegressors({ scans, tr }: Timing, cutoff: number): Regressor[] {
  const length = Math.min(Math.floor((2 * scans * tr) / cutoff), scans - 1);
  return Array.from({ length }, (_, k) => ({
    name: `drift_${k + 1}`,
    values: new Float64Array(scans).map(
      (_, i) => Math.sqrt(2 / scans) * Math.cos((Math.PI * (2 * i + 1) * (k + 1)) / (2 * scans)),
    ),
  }));
}

/** Confounds, drifts and a constant. Confounds are centred, or a large mean would make them look like the constant. */
export function nuisanceRegressors(confounds: readonly Regressor[], timing: Timing, cutoff: number): Regressor[] {
  const centred = confounds.map(({ name, values }) => {
    const centre = mean(values);
    return { name, values: values.map((value) => value - centre) };
  });
  const constant = { name: "constant", values: new Float64Array(timing.scans).fill(1) };
  return [...centred, ...driftRegressors(timing, cutoff), constant];
}

/** Scans × regressors. */
export function designMatrix(regressors: readonly Regressor[]): Matrix {
  return transpose(matrixFrom(regressors.map(({ values }) => values)));
}
