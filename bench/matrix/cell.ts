import { writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { DEFAULT_PERMUTATIONS } from "../../src/inference/describe-design.ts";
import { EXTRAPOLATED, figure } from "../markdown.ts";
import { OverLimit } from "../process.ts";
import { type Call, callCli, callLibrary, type Timing } from "./call.ts";
import type { Case } from "./cases.ts";
import type { Inputs } from "./inputs.ts";
import { inScratchFolder } from "./scratch.ts";

export interface Cell {
  row: Case;
  inputs: Inputs;
  /** Seconds, for each process. */
  limit: number;
}

/** Times a command, after doing whatever has to come before it. Permutations that are stated never stop early. */
function timeCommand(cell: Cell, call: Call, command: Case["command"], permutations: number): Promise<Timing> {
  const { row, inputs, limit } = cell;
  return inScratchFolder(async (folder) => {
    const sources = row.family === "combiner" ? inputs.severalSources : inputs.sources;
    const [study, out] = [join(folder, "study.json"), join(folder, "out")];
    await writeFile(study, JSON.stringify({ samples: inputs.samples, sources, ...row.settings, permutations }));
    switch (command) {
      case "init":
        return call("init", [inputs.folder], { out }, limit);
      case "check":
        return call("check", [study], {}, limit);
      case "merge":
        await call("run", [study], { out, shard: "1/1" }, limit);
        return call("merge", [study], { out }, limit);
      case "predict":
        await call("run", [study], { out }, limit);
        return call("predict", [join(out, "model.brainfold"), study], { out: join(folder, "predicted") }, limit);
      default:
        return call(command, [study], { out }, limit);
    }
  });
}

/** A timing, or the text that stands in its place. A fault also sets the exit status. */
function attempt(timing: Promise<Timing>): Promise<Timing | string> {
  return timing.catch((error: Error) => {
    if (error instanceof OverLimit) return `>${error.limit}`;
    console.error(error.message);
    process.exitCode = 1;
    return "**failed**";
  });
}

const textOf = (timing: Timing | string): string =>
  typeof timing === "string" ? timing : figure(timing.seconds) + (timing.extrapolated ? EXTRAPOLATED : "");

export async function throughBoth(time: (call: Call) => Promise<Timing>): Promise<string> {
  return `${textOf(await attempt(time(callCli)))} / ${textOf(await attempt(time(callLibrary)))}`;
}

/** `a → b (c)`. What could only end at the limit is not started. */
async function measureRun(cell: Cell): Promise<string> {
  const checked = await attempt(timeCommand(cell, callLibrary, "check", DEFAULT_PERMUTATIONS));
  if (typeof checked === "string") return `(${checked})`;
  const expected = checked.expected as number;
  const round = (expected * availableParallelism()) / DEFAULT_PERMUTATIONS;
  if (round > 2 * cell.limit) return `(${figure(expected)})`;
  const observed = await attempt(timeCommand(cell, callCli, "run", 0));
  if (typeof observed === "string" || observed.seconds + round > cell.limit)
    return `${textOf(observed)} (${figure(expected)})`;
  const whole = await attempt(timeCommand(cell, callLibrary, "run", DEFAULT_PERMUTATIONS));
  const isFarOut = typeof whole !== "string" && Math.abs(Math.log2(whole.seconds / expected)) > 1;
  return `${textOf(observed)} → ${textOf(whole)} (${isFarOut ? `**${figure(expected)}**` : figure(expected)})`;
}

export async function measureCell(cell: Cell): Promise<string> {
  const { family, command, imagesOnly } = cell.row;
  if (imagesOnly && !cell.inputs.hasImages) return "";
  if (family !== "command") return measureRun(cell);
  const permutations = command === "check" || command === "univariate" ? DEFAULT_PERMUTATIONS : 0;
  return throughBoth((call) => timeCommand(cell, call, command, permutations));
}
