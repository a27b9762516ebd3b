import { listSome } from "../../../io/suggest.ts";
import { groupIndices } from "../../../numeric/vector.ts";
import type { GlmDocument } from "../schema.ts";
import { runsOfBids } from "./of-bids.ts";
import { runsOfTable } from "./of-table.ts";
import { describeRun, type Findings, type ListedRun } from "./run.ts";

export async function listRuns(document: GlmDocument, findings: Findings): Promise<ListedRun[]> {
  const { bids, samples = "" } = document.value;
  const runs = await (bids ? runsOfBids(document, bids, findings) : runsOfTable(document, samples, findings));
  const repeated = (keyOf: (run: ListedRun) => string): ListedRun[][] =>
    [...groupIndices(runs.length, (i) => keyOf(runs[i])).values()]
      .filter((group) => group.length > 1)
      .map((group) => group.map((i) => runs[i]));
  for (const twins of repeated(({ bold }) => bold)) {
    const message = `This image stands for several runs: ${listSome(twins.map(describeRun))}.`;
    findings.problems.add({ code: "duplicate-image", file: twins[0].bold, message });
  }
  for (const twins of repeated(describeRun)) {
    const message = `${describeRun(twins[0])} is listed more than once: ${listSome(twins.map(({ bold }) => bold))}.`;
    findings.problems.add({ ...document.at(bids ? "bids" : "samples"), code: "duplicate-row", message });
  }
  return runs;
}
