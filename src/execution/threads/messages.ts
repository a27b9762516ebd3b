import { InputError, type Problem } from "../../problems.ts";

/** Consecutive units of one `map`. Several threads may hold the same batch, and take its units in turn. */
export interface Batch {
  map: number;
  context: number;
  /** The position of the first unit in its `map`. */
  start: number;
  units: readonly unknown[];
  /** Shared between threads: `taken[start]` counts the units of this batch that have been started or cancelled. */
  taken: Int32Array;
}

export type Request =
  | { kind: "context"; id: number; job: string; context: unknown }
  | { kind: "forget"; id: number }
  | { kind: "batch"; batch: Batch };

/** Cloning an error loses its class and its own fields, so they travel beside it. */
export interface PackedError {
  error: unknown;
  problems?: Problem[];
  code?: string;
}

export type Outcome = { position: number; result: unknown } | { position: number; failure: PackedError };

export interface Reply {
  map: number;
  outcomes: Outcome[];
  milliseconds: number;
  /** Whether the thread has finished with the batch. */
  last: boolean;
}

export function packError(error: unknown): PackedError {
  if (!(error instanceof Error)) return { error: new Error(String(error)) };
  const { code } = error as NodeJS.ErrnoException;
  return { error, code, problems: error instanceof InputError ? error.problems : undefined };
}

export function unpackError({ error, problems, code }: PackedError): unknown {
  if (problems) return new InputError(problems);
  return code ? Object.assign(error as Error, { code }) : error;
}
