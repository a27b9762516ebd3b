import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

/** npm starts its scripts in the package's root. */
export const BENCH = resolve("bench");
export const DIST = resolve(process.env.BRAINFOLD_DIST ?? "dist");
export const CLI = resolve(DIST, "cli.js");

export class OverLimit extends Error {
  constructor(readonly limit?: number) {
    super(`over ${limit} s`);
  }
}

export interface Finished {
  seconds: number;
  printed: string;
}

/** Times a whole process by the wall clock. Throws if it fails, and `OverLimit` if it outlasts `limit` seconds. */
export async function timeProcess([program, ...args]: string[], cwd?: string, limit?: number): Promise<Finished> {
  const start = performance.now();
  const child = spawn(program, args, { cwd, timeout: limit && Math.ceil(1000 * limit), killSignal: "SIGKILL" });
  const [printed, complaint, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  if (child.killed) throw new OverLimit(limit);
  if (status !== 0) throw new Error(`${[program, ...args].join(" ")} failed:\n${complaint.trim()}`);
  return { seconds: (performance.now() - start) / 1000, printed };
}

export const lastLineAsJson = <Value>({ printed }: Finished): Value =>
  JSON.parse(printed.trimEnd().split("\n").at(-1) ?? "");
