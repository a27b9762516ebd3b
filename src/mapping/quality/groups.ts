import type { Plan } from "../../inference/plan.ts";
import { groupIndices } from "../../numeric/vector.ts";
import { oneWayAnova, welchTest } from "../../stats/classical.ts";

export interface Groups {
  /** The classes, or one group of everyone. */
  names: string[];
  /** For each sample, an index into `names`. */
  of: Float64Array;
}

const everyone = (samples: number): Groups => ({ names: ["all"], of: new Float64Array(samples) });

export function classesOf({ target }: Pick<Plan, "target">): Groups {
  return target.levels ? { names: target.levels, of: target.values } : everyone(target.values.length);
}

/** Groups of people. Classes that vary within a person are conditions, and their people cannot be compared. */
export function peopleGroups(plan: Pick<Plan, "target" | "subject">): Groups {
  const classes = classesOf(plan);
  const people = groupIndices(classes.of.length, (sample) => plan.subject.values[sample]);
  const mixed = [...people.values()].some((samples) => samples.some((i) => classes.of[i] !== classes.of[samples[0]]));
  return mixed ? everyone(classes.of.length) : classes;
}

/** Welch's t for two groups, and ANOVA for more. The p is null where the values allow no test. */
export function compareMeans(groups: number[][]): { test: string; p_value: number | null } {
  if (groups.length < 2 || groups.some((values) => values.length < 2)) return { test: "none", p_value: null };
  const { p } = groups.length === 2 ? welchTest(groups[0], groups[1]) : oneWayAnova(groups);
  return { test: groups.length === 2 ? "Welch's t" : "ANOVA", p_value: Number.isNaN(p) ? null : p };
}
