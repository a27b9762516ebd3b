import { basename, dirname, join, relative, sep } from "node:path";
import type { CommandOptions } from "../commands/environment.ts";
import { restartIfAddressSpaceLimited } from "../execution/address-space.ts";
import { planBudget, selectThreadCount } from "../execution/budget.ts";
import { explainFailure, MachineError } from "../execution/failure.ts";
import { startEarly, workerFile } from "../execution/threads/start.ts";
import { InputError } from "../problems.ts";
import { ProgressDisplay } from "./progress.ts";
import { neutralise } from "./text.ts";

/** Schedulers warn of a time limit with the last two. Unheard, SIGUSR1 would open Node's debugger on a shared node. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;

function shown(path: string): string {
  const near = relative(".", path) || ".";
  return near.startsWith("..") ? path : near;
}

/** The report beside the topmost results, or else the topmost folder. Further down lie single values of `each`. */
function whereToLook(files: string[]): string[] {
  if (files.length === 0) return [];
  const byDepth = files.toSorted((a, b) => a.split(sep).length - b.split(sep).length);
  const top = dirname(byDepth.find((file) => basename(file) === "results.json") ?? byDepth[0]);
  const report = join(top, "report.html");
  return [files.includes(report) ? `Report: ${shown(report)}` : `Written to ${shown(top)}`];
}

function describeFailure(error: unknown): string {
  if (error instanceof InputError)
    return error.problems.length > 1 ? `${error.problems.length} problems:\n${error.message}` : error.message;
  if (error instanceof MachineError) return error.message;
  return `Brainfold failed unexpectedly.\n${error instanceof Error ? error.stack : error}`;
}

/** Runs one command for the terminal: its progress, notes, summary, errors, exit status and Ctrl-C. */
export async function runSession<Flags extends CommandOptions>(
  flags: Flags,
  action: (options: Flags) => Promise<string[]>,
): Promise<void> {
  // A closed pipe or terminal must not end hours of work.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // Node undoes nohup, which shows only in that both streams lead away from the terminal.
  if (!process.stdout.isTTY && !process.stderr.isTTY) process.on("SIGHUP", () => {});
  const display = new ProgressDisplay(process.stderr);
  const interruption = new AbortController();
  // Heard once only, so that a second Ctrl-C ends the process at once.
  for (const name of SIGNALS) process.once(name, () => interruption.abort(name));
  const files: string[] = [];
  try {
    restartIfAddressSpaceLimited(selectThreadCount(flags));
    if (workerFile) startEarly(workerFile, planBudget(flags).workerCount);
    const lines = await action({
      ...flags,
      signal: interruption.signal,
      onProgress: (progress) => display.update(progress),
      onNote: (text) => display.print(`Note: ${text}`),
      onWrite: (file) => files.push(file),
    });
    display.clear();
    console.log(neutralise([...lines, ...whereToLook(files)].join("\n")));
  } catch (error) {
    process.exitCode = error instanceof InputError ? 2 : 1;
    if (!interruption.signal.aborted) return display.print(describeFailure(explainFailure(error)));
    display.print("Interrupted. Any finished permutations are kept for the same command to continue from.");
    // Dying by the signal tells a shell to stop its script too.
    process.kill(process.pid, interruption.signal.reason);
  }
}
