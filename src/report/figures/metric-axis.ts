import type { Task } from "../../models/settings.ts";
import { type Axis, domainOf } from "../charts/plot.ts";
import { plain } from "../format.ts";

export interface Outcome {
  task: Task;
  target: string;
}

/** A share, ticked as a percentage. */
export function shareAxis(label: string, domain: Axis["domain"] = [0, 1]): Axis {
  return { label: `${label} (%)`, domain, format: (share) => plain(100 * share) };
}

/** The axis of the leading metric, wide enough for `values`. */
export function metricAxis({ task, target }: Outcome, values: number[]): Axis {
  const [low, high] = domainOf(values);
  if (task === "regression") return { label: `RMSE (units of ${target})`, domain: [low, high] };
  return shareAxis("Balanced accuracy", [Math.max(0, low), Math.min(1, high)]);
}
