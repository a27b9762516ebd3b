import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readImage, readImageHeader } from "../../src/io/nifti/read.ts";
import { expectClose } from "../support/reference.ts";

// Files written by other tools, with what nibabel reads from each.
const folder = join(process.env.BRAINFOLD_DATA, "formats");
const files = Object.entries(JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")));
const NO_VOLUME = { Cifti2Image: /CIFTI/, MGHImage: /MGH/ };
const volumes = files.filter(([, { kind }]) => !(kind in NO_VOLUME));

test.each(files.filter(([, { kind }]) => kind in NO_VOLUME))("%s is refused by name", async (name, { kind }) => {
  await expect(readImage(join(folder, name))).rejects.toThrow(NO_VOLUME[kind]);
});

test.each(volumes)("%s has the header that nibabel reads", async (name, expected) => {
  const { grid, volumeCount, encoding } = await readImageHeader(join(folder, name));
  expect(grid.shape).toEqual(expected.shape.slice(0, 3));
  expect(volumeCount).toBe(expected.shape.slice(3).reduce((a, b) => a * b, 1));
  expect([encoding.slope, encoding.intercept]).toEqual([expected.slope, expected.inter]);
  expectClose(grid.affine, expected.affine, 1e-6);
});

test.each(volumes.filter(([, { nibabel_error }]) => nibabel_error))(
  "%s is refused for lack of its .img",
  async (name) => {
    await expect(readImage(join(folder, name))).rejects.toThrow(/\.img file .* is missing/);
  },
);

test.each(volumes.filter(([, { nibabel_error }]) => !nibabel_error))(
  "%s has nibabel's values",
  async (name, expected) => {
    const found = { nan: 0, min: Number.POSITIVE_INFINITY, max: Number.NEGATIVE_INFINITY, sum: 0, argmax: 0 };
    let index = 0;
    for await (const values of (await readImage(join(folder, name))).volumes()) {
      for (const value of values) {
        if (Number.isNaN(value)) found.nan++;
        else found.sum += value;
        if (value < found.min) found.min = value;
        if (value > found.max) Object.assign(found, { max: value, argmax: index });
        index++;
      }
    }
    expect([found.nan, found.argmax]).toEqual([expected.nan, expected.argmax_file_order]);
    // Scaled values are rounded to float32.
    expectClose([found.min, found.max, found.sum], [expected.min, expected.max, expected.sum], 2 ** -24);
  },
);
