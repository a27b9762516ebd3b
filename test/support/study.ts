import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { encodeNifti } from "../../src/io/nifti/write.ts";
import { inlineRunner } from "../../src/work.ts";
import { temporaryFolder } from "./cli.ts";

export const loadOptions = { runner: inlineRunner, featureBytes: 2 ** 30, spillFolder: temporaryFolder };

/** Twelve simulated people, of whom every second is a patient. */
export const people = Array.from({ length: 12 }, (_, i) => ({
  participant_id: `sub-${String(i + 1).padStart(3, "0")}`,
  group: i % 2 ? "patient" : "control",
  age: 20 + ((i * 7) % 12),
  sex: i % 4 < 2 ? "F" : "M",
}));

export const tsv = (records) =>
  [Object.keys(records[0]), ...records.map(Object.values)].map((row) => `${row.join("\t")}\n`).join("");

const grid = {
  shape: [3, 3, 3],
  affine: [
    [2, 0, 0, 0],
    [0, 2, 0, 0],
    [0, 0, 2, 0],
    [0, 0, 0, 1],
  ],
};
export const volume = (seed) => ({
  grid,
  data: Float32Array.from({ length: 27 }, (_, i) => 2 + Math.sin(seed * (i + 1))),
});

/** A new folder with these files: text, or volumes. */
export async function folderWith(files) {
  const folder = temporaryFolder();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof contents === "string" ? contents : await encodeNifti(contents));
  }
  return folder;
}
