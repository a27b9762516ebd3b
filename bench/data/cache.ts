import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { encodeNifti } from "../../src/io/nifti/write.ts";
import { formatTsv } from "../../src/io/table/format.ts";
import { type Cohort, cohortFiles } from "./cohort.ts";

export const CACHE = join(tmpdir(), "brainfold-bench");

/** The folder with a cohort's files, which are simulated on first use. */
export async function cohortFolder(cohort: Cohort, seed: number): Promise<string> {
  const digest = createHash("sha256").update(JSON.stringify([cohort, seed]));
  const folder = join(CACHE, digest.digest("hex").slice(0, 12));
  if (existsSync(folder)) return folder;
  console.error(`Simulating ${Math.round(cohort.people)} people into ${folder}`);
  const unfinished = `${folder}-unfinished`;
  for (const file of cohortFiles(cohort, seed)) {
    const path = join(unfinished, file.path);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, "image" in file ? await encodeNifti(file.image) : formatTsv(file.header, file.rows));
  }
  await rename(unfinished, folder);
  return folder;
}
