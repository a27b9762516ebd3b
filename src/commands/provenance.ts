import { type Provenance, RESULTS_FORMAT } from "../results/types.ts";
import type { LoadedStudy } from "../study/types.ts";
import { versions } from "../version.ts";
import type { Output } from "./environment.ts";

export function provenanceOf(
  { resolved, checksums, notes }: Pick<LoadedStudy, "resolved" | "checksums" | "notes">,
  seed: number,
): Provenance {
  return { format: RESULTS_FORMAT, versions, study: resolved, seed, checksums, notes };
}

export const writeResults = (output: Output, results: Provenance): Promise<void> =>
  output.write("results.json", `${JSON.stringify(results, undefined, 1)}\n`);

export async function writeReport(
  output: Output,
  { html, figures }: { html: string; figures: Record<string, string> },
): Promise<void> {
  await Promise.all(Object.entries(figures).map(([name, svg]) => output.write(`figures/${name}`, svg)));
  await output.write("report.html", html);
}
