// npm run bench -- [workload…] [--runs N] [--seed N] [--size F] [--python PATH]
// Exits with status 1 if a goal is missed or the results disagree.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { median } from "d3-array";
import { positive, requireKnown } from "../arguments.ts";
import { CACHE } from "../data/cache.ts";
import { EXTRAPOLATED, figure, hardware, markdownTable } from "../markdown.ts";
import { BENCH, timeProcess } from "../process.ts";
import { type Lap, type Race, race } from "./race.ts";
import { workloads } from "./workloads.ts";

const OWN_COLUMNS = ["Workload", "Brainfold (s)", "Memory (MiB)"];
const PEER_COLUMNS = ["Peer (s)", "Peer's memory (MiB)", "Ratio", "Goal", "Results"];

const middle = (values: number[]): number => median(values) as number;
const ratioOf = ({ ours, peer }: Race): number => middle(peer.map(({ seconds }, run) => seconds / ours[run].seconds));
const meetsGoal = (result: Race): boolean => ratioOf(result) >= workloads[result.name].goal;

function timeAndMemory(laps: Lap[], mark = ""): string[] {
  const memory = Math.max(...laps.map(({ mebibytes }) => mebibytes));
  return [middle(laps.map(({ seconds }) => seconds)).toFixed(1) + mark, memory.toFixed(0)];
}

function rowOf(result: Race): string[] {
  const { name, ours, peer, verdict } = result;
  const own = [name, ...timeAndMemory(ours)];
  if (!verdict) return own;
  const mark = "extrapolated_seconds" in peer[0].printed ? EXTRAPOLATED : "";
  return [
    ...own,
    ...timeAndMemory(peer, mark),
    `${figure(ratioOf(result))}×${mark}`,
    `${workloads[name].goal}×${meetsGoal(result) ? "" : " **missed**"}`,
    `${verdict.passed ? "" : "**Failed:** "}${verdict.evidence}`,
  ];
}

/** The peer's libraries. A Python that was asked for by name has to work. */
async function findPeer(stated?: string): Promise<{ python: string; libraries: string } | undefined> {
  const python = stated?.includes("/") ? resolve(process.env.INIT_CWD ?? "", stated) : (stated ?? "python3");
  try {
    return { python, libraries: (await timeProcess([python, join(BENCH, "peers/libraries.py")])).printed.trim() };
  } catch (error) {
    if (stated) throw error;
    console.error("No peer: python3 lacks its libraries. bench/environment.yml makes one, for --python.");
  }
}

export async function main(args: string[]): Promise<void> {
  const one = { type: "string", default: "1" } as const;
  const options = { runs: one, seed: one, size: one, python: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  requireKnown(positionals, Object.keys(workloads));
  const [runs, seed] = [positive("runs", values.runs), positive("seed", values.seed)].map(Math.ceil);
  const size = positive("size", values.size);
  const peer = await findPeer(values.python);

  const rows: string[][] = [];
  for (const name of positionals.length ? positionals : Object.keys(workloads)) {
    try {
      const result = await race(name, { runs, seed, size, python: peer?.python });
      rows.push(rowOf(result));
      console.error(rowOf(result).join(" | "));
      if (result.verdict && !(result.verdict.passed && meetsGoal(result))) process.exitCode = 1;
    } catch (error) {
      console.error((error as Error).message);
      rows.push([name, "**failed**", "", ...(peer ? PEER_COLUMNS.map(() => "") : [])]);
      process.exitCode = 1;
    }
  }
  console.log(`${markdownTable(peer ? [...OWN_COLUMNS, ...PEER_COLUMNS] : OWN_COLUMNS, rows)}

Whole processes by the wall clock, on simulated data (seed ${seed}, size ${size}). Runs: ${runs}; times and ratios are medians.
Memory is the peak of the largest process.
Hardware: ${hardware()}.`);
  console.log(
    peer
      ? `Peer: ${peer.libraries}.\n${EXTRAPOLATED} Extrapolated from a timed sample of the peer's fits, as if they shared every core perfectly.`
      : "No peer Python was found, so Brainfold was timed alone and its results were not checked.",
  );
  console.error(`The simulated data stay in ${CACHE} until you delete them.`);
}
