import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { relateExperiment } from "./generated/relate-experiment.ts";
import { runExperiment } from "./generated/run-experiment.ts";
import { controls, createGeneratedSection } from "./generated/sections.ts";
import { univariateExperiment } from "./generated/univariate-experiment.ts";
import { againstPeer } from "./real/against-peer.ts";
import { findings } from "./real/findings.ts";
import type { Options, Row, Section } from "./section.ts";
import { averages } from "./simulated/chance.ts";
import { coverage } from "./simulated/coverage.ts";
import { firstLevel } from "./simulated/first-level.ts";
import { probabilities } from "./simulated/probabilities.ts";
import { subtypes } from "./simulated/subtypes.ts";
import { suites } from "./suites.ts";

const createSections = (seed: number): Record<string, Section> => ({
  run: createGeneratedSection("run", runExperiment, seed),
  relate: createGeneratedSection("relate", relateExperiment, seed),
  univariate: createGeneratedSection("univariate", univariateExperiment, seed),
  controls,
  firstLevel,
  averages,
  coverage,
  probabilities,
  subtypes,
  real: { ...findings, isSerial: true },
  peer: { ...againstPeer, isSerial: true },
  suites: { ...suites, isSerial: true },
});

const printLine = (cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

function printHeader(header: string[]): void {
  console.log();
  printLine(header);
  printLine(header.map(() => "---"));
}

function printRow({ cells, holds }: Row): void {
  printLine(holds === false ? [`**${cells[0]} (missed)**`, ...cells.slice(1)] : cells);
  if (holds === false) process.exitCode = 1;
}

/** Runs the checks on `threadCount` workers of this bundle. The promises are in the order of `titles`. */
function startChecks(name: string, titles: string[], options: Options, threadCount: number): Promise<Row[]>[] {
  const results = titles.map(() => Promise.withResolvers<Row[]>());
  const pending = titles.entries();
  async function drainQueue(): Promise<void> {
    const worker = new Worker(import.meta.filename, { workerData: options });
    for (const [index, title] of pending) {
      worker.postMessage({ name, title });
      results[index].resolve((await once(worker, "message"))[0]);
    }
    await worker.terminate();
  }
  // A check that throws ends the process, as an unhandled rejection.
  for (let thread = 0; thread < threadCount; thread++) void drainQueue();
  return results.map(({ promise }) => promise);
}

/** Prints each section as a Markdown table. The exit status is 1 if any row misses its criterion. */
export async function main(scratch: string): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: "string", default: "" },
      sets: { type: "string" },
      seed: { type: "string", default: "1" },
      jobs: { type: "string", default: String(availableParallelism()) },
    },
  });
  const options = { sets: values.sets ? Number(values.sets) : undefined, seed: Number(values.seed), scratch };
  const sections = createSections(options.seed);
  for (const name of positionals.length ? positionals : Object.keys(sections)) {
    if (!Object.hasOwn(sections, name)) throw new Error(`The sections are ${Object.keys(sections).join(", ")}.`);
    const { header, checks, summary, isSerial } = sections[name];
    console.log(`\n## ${name}`);
    printHeader(header);
    const start = performance.now();
    const titles = Object.keys(checks).filter((title) => new RegExp(values.only).test(title));
    const rows: Row[] = [];
    for (const result of startChecks(name, titles, options, isSerial ? 1 : Number(values.jobs))) {
      (await result).forEach(printRow);
      rows.push(...(await result));
    }
    if (summary) {
      printHeader(summary.header);
      summary.summarise(rows).forEach(printRow);
    }
    console.error(`${name}: ${((performance.now() - start) / 1000).toFixed(0)} s`);
  }
}

if (!isMainThread) {
  const sections = createSections(workerData.seed);
  parentPort?.on("message", async ({ name, title }) =>
    parentPort?.postMessage(await sections[name].checks[title](workerData)),
  );
}
