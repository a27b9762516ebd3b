import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeNifti } from "../../src/io/nifti/write.ts";
import { stream } from "../../src/numeric/random.ts";

const GRID = {
  shape: [4, 4, 4],
  affine: [
    [3, 0, 0, 0],
    [0, 3, 0, 0],
    [0, 0, 3, 0],
    [0, 0, 0, 1],
  ],
};
const VOXEL_COUNT = 64;
const VOLUME_COUNT = 40;

export const TINY_STUDY = {
  samples: "participants.tsv",
  target: "group",
  positive: "patient",
  sources: { grey: { images: "grey/{participant_id}.nii.gz" } },
  model: "lda",
  validation: { folds: 2, repeats: 1 },
  permutations: 4,
};

export const TINY_GLM = { samples: "runs.tsv", bold: "bold/{participant_id}.nii.gz", events: "events.tsv", tr: 2 };

/** Writes the simulated inputs of `TINY_STUDY` (24 subjects at 2 sites) and of `TINY_GLM` (3 runs) to `directory`. */
export async function writeTinyInputs(directory: string): Promise<void> {
  const random = stream(1, "tiny inputs");
  const writeInput = (path, data) => writeFileSync(join(directory, path), data);
  const ids = Array.from({ length: 24 }, (_, index) => `sub-${index + 10}`);
  for (const name of ["grey", "bold"]) mkdirSync(join(directory, name));
  for (const [index, id] of ids.entries()) {
    const data = Float32Array.from(
      { length: VOXEL_COUNT },
      (_, voxel) => 9 + random.normal() + (voxel < 8 ? index % 2 : 0),
    );
    writeInput(`grey/${id}.nii.gz`, await encodeNifti({ grid: GRID, data }));
  }
  const rows = ids.map((id, index) => `${id}\t${index % 2 ? "patient" : "control"}\t${index < 12 ? "north" : "south"}`);
  writeInput("participants.tsv", ["participant_id\tgroup\tsite", ...rows].join("\n"));
  for (const id of ids.slice(0, 3)) {
    const data = Float32Array.from({ length: VOXEL_COUNT * VOLUME_COUNT }, () => 1000 + 10 * random.normal());
    writeInput(`bold/${id}.nii.gz`, await encodeNifti({ grid: GRID, data, timeStep: 2 }));
  }
  writeInput("runs.tsv", ["participant_id", ...ids.slice(0, 3)].join("\n"));
  writeInput("events.tsv", "onset\tduration\ttrial_type\n4\t3\twin\n18\t3\tloss\n35\t3\twin\n52\t3\tloss\n");
}

/** Writes a study or a `glm` specification, and returns its path. */
export function writeDocument(directory: string, name: string, document: object): string {
  writeFileSync(join(directory, name), JSON.stringify(document));
  return join(directory, name);
}
