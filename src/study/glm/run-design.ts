/** One run's design matrix, and the refusal of one that cannot answer what is asked of it. */
import { type Basis, basisOf, degreesOfFreedom, isEstimable } from "../../fmri/basis.ts";
import { designMatrix, eventRegressor, type Regressor } from "../../fmri/design.ts";
import { listSome } from "../../io/suggest.ts";
import { InputError } from "../../problems.ts";
import type { ListedEvent } from "./events.ts";
import type { LoadedRun } from "./load-runs.ts";
import { describeRun } from "./runs/run.ts";

export interface Design {
  names: string[];
  basis: Basis;
}

const MOST_REGRESSORS = 2000;

export function refuse(run: LoadedRun, code: string, message: string, remedy?: string): never {
  throw new InputError({ code, file: run.events, message: `In ${describeRun(run)}, ${message}.`, remedy });
}

/** `groups` are the events of each task regressor, by its name. */
export function designOf(run: LoadedRun, groups: [string, ListedEvent[]][], nuisance: Regressor[]): Design {
  const { timing } = run;
  const count = groups.length + nuisance.length;
  const remedy = "Use fewer conditions or confounds, or trial_model: separate.";
  if (count > MOST_REGRESSORS)
    refuse(run, "design-too-large", `the design has ${count} regressors; the limit is ${MOST_REGRESSORS}`, remedy);
  const regressors = [...groups.map(([name, events]) => eventRegressor(name, events, timing)), ...nuisance];
  const basis = basisOf(designMatrix(regressors));
  if (degreesOfFreedom(basis) < 1)
    refuse(
      run,
      "design-saturated",
      `${count} regressors leave nothing of ${timing.scans} volumes to estimate the noise from`,
      remedy,
    );
  return { names: regressors.map(({ name }) => name), basis };
}

/** A row of weights over the design's columns for each named thing, which the design must be able to estimate. */
export function weightRows(
  run: LoadedRun,
  { basis, names }: Design,
  wanted: [string, Map<number, number>][],
): Float64Array[] {
  const rows = wanted.map(([, weights]) => new Float64Array(names.length).map((_, column) => weights.get(column) ?? 0));
  const lost = wanted.filter((_, i) => !isEstimable(basis, rows[i])).map(([name]) => name);
  if (lost.length === 0) return rows;
  const remedy =
    "Some regressors are combinations of others. Look for events that always coincide, or that fill the whole run, and name one as the baseline.";
  return refuse(run, "not-estimable", `the design cannot estimate ${listSome(lost)}`, remedy);
}
