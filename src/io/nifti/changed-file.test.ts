import { renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, volume } from "../../../test/support/study.ts";
import { readImage } from "./read.ts";

test("an image whose header changes before its values are hashed is refused", async () => {
  const { grid, data } = volume(1);
  const moved = { data, grid: { ...grid, affine: grid.affine.with(0, [2, 0, 0, 50]) } };
  const directory = await folderWith({ "a.nii.gz": { grid, data }, "moved.nii.gz": moved });
  const [file, replacement] = ["a.nii.gz", "moved.nii.gz"].map((name) => join(directory, name));
  // The longer file comes first, so that the size found on opening covers all of the replacement.
  const [first, second] = [file, replacement].toSorted((a, b) => statSync(b).size - statSync(a).size);
  const image = await readImage(first);
  renameSync(second, first);
  await expect(Array.fromAsync(image.volumes())).rejects.toThrow("changed while it was being read");
});
