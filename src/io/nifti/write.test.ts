import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { RAS } from "../../../test/support/nifti.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { readImage, readVolume } from "./read.ts";
import { encodeNifti } from "./write.ts";

const path = join(temporaryFolder(), "map.nii");
const grid = { shape: [3, 2, 2], affine: RAS, spaceCode: 4 };
const data = Float32Array.from({ length: 12 }, (_, i) => (i === 5 ? Number.NaN : i / 3 - 1));
const encoded = async (image) => gunzipSync(await encodeNifti(image));

test("a map is float32 or uint8 with slope 1, at the offsets of nifti1.h", async () => {
  const bytes = await encoded({ grid, data });
  expect(bytes.toString("latin1", 344, 348)).toBe("n+1\0");
  expect([40, 42, 44, 46, 70, 72, 252, 254].map((at) => bytes.readInt16LE(at))).toEqual([3, 3, 2, 2, 16, 32, 4, 4]);
  expect([108, 112, 116, 280, 292].map((at) => bytes.readFloatLE(at))).toEqual([352, 1, 0, 2, -10]);
  expect(bytes.subarray(352)).toEqual(Buffer.from(data.buffer));
  const labels = await encoded({ grid, data: new Uint8Array(12) });
  expect([labels.readInt16LE(70), labels.readInt16LE(72), labels.length]).toEqual([2, 8, 364]);
});

test("the qform agrees with the sform in every axis order and direction, and at a tilt", async () => {
  const [cos, sin] = [Math.cos(0.3), Math.sin(0.3)];
  const tilted = [RAS[0], [0, 3 * cos, -4 * sin, 5], [0, 3 * sin, 4 * cos, 6]];
  for (const rows of [RAS, tilted]) {
    for (const order of ["012", "021", "102", "120", "201", "210"]) {
      for (let flips = 0; flips < 8; flips++) {
        const turned = [...order].map((row, i) => rows[row].map((value) => value * ((flips >> i) & 1 ? -1 : 1)));
        const bytes = await encoded({ grid: { ...grid, affine: [...turned, RAS[3]] }, data });
        bytes.writeInt16LE(0, 254);
        writeFileSync(path, bytes);
        expectClose((await readVolume(path)).grid.affine.slice(0, 3), turned, 1e-5, `${order} ${flips}`);
      }
    }
  }
});

test("a sheared grid has no qform, since none could be right", async () => {
  const bytes = await encoded({ grid: { ...grid, affine: [[2, 0.5, 0, 0], ...RAS.slice(1)] }, data });
  expect([bytes.readInt16LE(252), bytes.readFloatLE(284)]).toEqual([0, 0.5]);
});

test("a series keeps its time step, and a size past 32767 is written as NIfTI-2", async () => {
  writeFileSync(
    path,
    await encodeNifti({ grid: { ...grid, shape: [40_000, 1, 1] }, data: new Uint8Array(80_000), timeStep: 2 }),
  );
  expect(await readImage(path)).toMatchObject({
    format: "NIfTI-2",
    grid: { ...grid, shape: [40_000, 1, 1] },
    volumeCount: 2,
    timeStep: { seconds: 2, unit: "seconds" },
  });
});
