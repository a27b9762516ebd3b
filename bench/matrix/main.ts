// npm run bench:matrix -- [filter…] [--people N,N] [--voxel MM] [--limit SECONDS] [--seed N]
// A filter is `images`, `tables`, a family (`command`, `model`, `selector`, `combiner`) or a row (`svm`, `rfe`, `help`).
import { parseArgs } from "node:util";
import { positive, requireKnown } from "../arguments.ts";
import { EXTRAPOLATED, hardware, markdownRow } from "../markdown.ts";
import { cases } from "./cases.ts";
import { measureCell } from "./cell.ts";
import { type Inputs, inputsOf, KINDS } from "./inputs.ts";
import { unsized } from "./unsized.ts";

const OPTIONS = {
  people: { type: "string", default: "30,150,1000" },
  voxel: { type: "string" },
  limit: { type: "string", default: "10" },
  seed: { type: "string", default: "1" },
} as const;

/** At 2 mm, every cell of a larger cohort would spend most of its time on reading, which `npm run bench` measures. */
const voxelFor = (people: number): number => (people > 500 ? 4 : 2);

const LEGEND = `Seconds on simulated data, with default settings. Each column gives its people; images have 235,000 voxels at 2 mm and
29,000 at 4 mm, and tables 200 columns. A command's \`a / b\` is through the command line, as a whole process, and through the
library; \`run\`, \`merge\` and \`predict\` have no permutations. Elsewhere \`a → b (c)\` is the command line without permutations,
the library with 1000, and what \`check\` predicts for b, in bold if that is over twofold out. ${EXTRAPOLATED} is extrapolated from the
first seconds of permutations. What would not fit the time limit is left out, and \`>\` marks what reached it.`;

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const known = cases.flatMap(({ family, name }) => [family, name]);
  requireKnown(positionals, [...new Set([...KINDS, ...known, ...Object.keys(unsized)])]);
  const sizes = values.people.split(",").map((text) => positive("people", text));
  const [limit, seed] = [positive("limit", values.limit), positive("seed", values.seed)];
  const voxelMm = values.voxel === undefined ? undefined : positive("voxel", values.voxel);
  const kinds = KINDS.filter((kind) => positionals.includes(kind));
  const words = positionals.filter((word) => !KINDS.includes(word));
  const isWanted = (...names: string[]): boolean => !words.length || names.some((name) => words.includes(name));

  const rows = cases.filter(({ family, name }) => isWanted(family, name));
  if (rows.length) {
    const columns: Inputs[] = [];
    for (const kind of kinds.length ? kinds : KINDS)
      for (const people of sizes) columns.push(await inputsOf(kind, people, voxelMm ?? voxelFor(people), seed));
    const header = ["", ...columns.map(({ title }) => title)];
    console.log(`${LEGEND}\n\n${markdownRow(header)}\n${markdownRow(header.map(() => "---"))}`);
    for (const row of rows) {
      const cells = [`${row.family} \`${row.name}\``];
      for (const inputs of columns) cells.push(await measureCell({ row, inputs, limit }));
      console.log(markdownRow(cells));
    }
    console.log();
  }
  for (const [name, measure] of Object.entries(unsized))
    if (isWanted("command", name)) console.log(`- \`${name}\`: ${await measure(seed)}`);
  console.log(`\nSeed ${seed}, and a limit of ${limit} s. Hardware: ${hardware()}.`);
}
