import { setImmediate } from "node:timers/promises";
import { type Results, type RunResult, run } from "../src/index.ts";
import type { Study } from "../src/study/study.ts";

export interface Options {
  /** Replaces each check's own number of simulated data sets. */
  sets?: number;
  seed: number;
  /** A folder that is removed afterwards. */
  scratch: string;
}

/** A row of a table. `holds` is false where it misses the stated criterion, and absent where it only informs. */
export interface Row {
  cells: (string | number)[];
  holds?: boolean;
  /** What the section's summary reads. */
  data?: unknown;
}

/** One table of docs/validation.md. */
export interface Section {
  header: string[];
  checks: Record<string, (options: Options) => Promise<Row[]>>;
  /** A second table, made from the rows of the checks that were run. */
  summary?: { header: string[]; summarise(rows: Row[]): Row[] };
  /** Set where the checks write files or start programs, and so cannot share the machine. */
  isSerial?: boolean;
}

/** One check for each entry of a table of cases. */
export function checksOf<Case>(
  cases: Record<string, Case>,
  check: (name: string, own: Case, options: Options) => Promise<Row[]>,
): Section["checks"] {
  return Object.fromEntries(
    Object.entries(cases).map(([name, own]) => [name, (options: Options) => check(name, own, options)]),
  );
}

export type Outcome = Extract<RunResult, Results>;

/** A planted effect can be strong enough to pass for a recoding of the target, and a planted outlier for other units. */
export const PLANTED_ALLOWANCES: Study["allow"] = ["perfect-predictor", "extreme-values"];

/** For a study without `each`. Permutations are off unless the study asks for them. */
export async function analyse(study: Study): Promise<Outcome> {
  // Without threads or files a run never leaves its turn of the event loop, and no weak reference is let go.
  await setImmediate();
  return run({ permutations: 0, allow: PLANTED_ALLOWANCES, ...study }, { jobs: 1 }) as Promise<Outcome>;
}

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
export const fixed = (value: number | undefined | null, digits = 3): string => value?.toFixed(digits) ?? "";
