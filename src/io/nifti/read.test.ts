import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { mutatedImage } from "../../../test/support/mutations.ts";
import { DATATYPES, imageBytes, imageParts, RAS, writeImage } from "../../../test/support/nifti.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { stream } from "../../numeric/random.ts";
import { InputError } from "../../problems.ts";
import { readImage, readImageHeader, readVolume } from "./read.ts";

const folder = temporaryFolder();
let files = 0;
const named = (ending = "nii") => join(folder, `image-${files++}.${ending}`);
const read = (options, ending = "nii") => readVolume(writeImage(named(ending), options));
const VALUES = Array.from({ length: 60 }, (_, i) => (i * 7) % 101);
const sha256 = (path) => `sha256:${createHash("sha256").update(readFileSync(path)).digest("hex")}`;

function saved(bytes, ending = "nii") {
  const path = named(ending);
  writeFileSync(path, bytes);
  return path;
}

async function allVolumes(path) {
  const volumes = [];
  for await (const values of (await readImage(path)).volumes()) volumes.push(Array.from(values));
  return volumes;
}

async function refusal(path) {
  const error = await allVolumes(path).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.problems[0];
}

describe("every way of storing an image gives the same volume", () => {
  const containers = ["nii", "nii.gz", "hdr", "img", "hdr.gz", "img.gz"];
  test.each(containers)("as .%s, in each version, byte order and data type", async (ending) => {
    for (const version of [1, 2]) {
      for (const littleEndian of [true, false]) {
        for (const type of Object.keys(DATATYPES)) {
          const { grid, data } = await read({ version, littleEndian, type }, ending);
          expect(Array.from(data), `${version} ${littleEndian} ${type}`).toEqual(VALUES);
          expect(grid).toEqual({ shape: [5, 4, 3], affine: RAS, spaceCode: 4 });
        }
      }
    }
  });

  test.each(Object.keys(DATATYPES))("%s keeps its sign and range", async (type) => {
    const bits = Number(/\d+/.exec(type)[0]);
    const extreme = type.includes("Uint") ? 2 ** (bits - 1) : -(2 ** (bits - 1));
    expect((await read({ type, shape: [2, 1, 1], values: [extreme, 1] })).data[0]).toBe(extreme);
  });

  test("header extensions are skipped, even if they leave the values unaligned", async () => {
    for (const extensionBytes of [16, 4099]) {
      expect(Array.from((await read({ extensionBytes, type: "Float64" }, "nii.gz")).data)).toEqual(VALUES);
    }
  });

  test.each([0, 100, 348])("an offset of %i in a single file means straight after the header", async (offset) => {
    expect(Array.from((await read({ offset })).data)).toEqual(VALUES);
  });

  test("the contents decide whether a file is compressed, not its name", async () => {
    expect(await allVolumes(saved(gzipSync(imageBytes()), "nii"))).toEqual([VALUES]);
    expect(await allVolumes(saved(imageBytes(), "nii.gz"))).toEqual([VALUES]);
  });

  test("an .img whose values happen to start like gzip is read as values", async () => {
    const values = [0x1f, 0x8b, 8, 0];
    expect(Array.from((await read({ shape: [4, 1, 1], type: "Uint8", values }, "img")).data)).toEqual(values);
  });

  test("gzip files of several members are joined", async () => {
    const { header, data } = imageParts();
    const members = [header.subarray(0, 100), header.subarray(100), data].map((part) => gzipSync(part));
    expect(await allVolumes(saved(Buffer.concat(members), "nii.gz"))).toEqual([VALUES]);
  });

  test("a pair may have upper-case endings", async () => {
    const { header, data } = imageParts({ pair: true });
    writeFileSync(join(folder, "OLD.HDR"), header);
    writeFileSync(join(folder, "OLD.IMG"), data);
    expect(await allVolumes(join(folder, "OLD.IMG"))).toEqual([VALUES]);
  });

  test.each([
    [130, "Int8", -100],
    [132, "Uint16", 60000],
    [136, "Uint32", 2 ** 31],
  ])("SPM2's Analyze data type %i is %s", async (datatype, type, value) => {
    expect((await read({ analyze: true, datatype, type, shape: [2, 1, 1], values: [value, 1] }, "hdr")).data[0]).toBe(
      value,
    );
  });

  test("an Analyze header without a rank has as many dimensions as sizes", async () => {
    const path = writeImage(named("hdr"), { analyze: true });
    writeFileSync(path, readFileSync(path).fill(0, 40, 42));
    expect(await allVolumes(path)).toEqual([VALUES]);
  });

  test.each(["nii", "nii.gz"])("stale bytes after the values of a .%s are skipped", async (ending) => {
    const values = Array.from({ length: 80 ** 3 }, (_, i) => i % 101);
    const bytes = Buffer.concat([
      imageBytes({ shape: [80, 80, 80], type: "Uint8", values }),
      Buffer.alloc(3 * 80 ** 3, 255),
    ]);
    const [path, checksums] = [saved(ending === "nii" ? bytes : gzipSync(bytes), ending), {}];
    expect((await readVolume(path, checksums)).data.every((value, i) => value === values[i])).toBe(true);
    expect(checksums).toEqual({ [path]: sha256(path) });
  });

  test("a trailing size of 1 changes nothing", async () => {
    expect(await read({ shape: [5, 4, 3, 1] })).toEqual(await read({ shape: [5, 4, 3] }));
  });
});

describe("scaling", () => {
  test.each([0, Number.NaN])("a slope of %s means none, whatever the intercept", async (slope) => {
    expect(Array.from((await read({ type: "Int16", slope, intercept: 5 })).data)).toEqual(VALUES);
  });

  test.each(["Int16", "Float32"])("another slope is applied to %s exactly once", async (type) => {
    const path = writeImage(named(), { type, slope: -0.5, intercept: 3, shape: [5, 4, 1, 3] });
    expect((await allVolumes(path)).flat()).toEqual(VALUES.map((value) => 3 - value / 2));
  });

  test("a background that whole numbers with an intercept cannot hold exactly is 0", async () => {
    const stored = { shape: [4, 1, 1], values: [3, 4, 2, 3], slope: 0.25, intercept: -0.8125 };
    expect(Array.from((await read({ ...stored, type: "Int16" })).data)).toEqual([0, 0.1875, -0.3125, 0]);
    expect((await read({ ...stored, type: "Float32" })).data[0]).toBe(-0.0625);
    expect((await read({ ...stored, type: "Int16", values: [3, 4, 2, 5] })).data[0]).toBe(-0.0625);
    const symmetric = { ...stored, type: "Int16", values: [0, 1, -2, 0], intercept: 0.125 };
    expect(Array.from((await read(symmetric)).data)).toEqual([0, 0.375, -0.375, 0]);
  });
});

describe("orientation", () => {
  const qform = { bcd: [0, 0, 0], offset: [1, 2, 3], qfac: 1 };
  const affineOf = async (options, ending = "nii") => (await read(options, ending)).grid.affine.slice(0, 3).flat();

  test("a coded sform wins over the qform", async () => {
    expect(await affineOf({ qform })).toEqual(RAS.slice(0, 3).flat());
  });

  test("an sform and a qform of opposite handedness are refused", async () => {
    expect((await refusal(writeImage(named(), { qform: { ...qform, qfac: -1 } }))).code).toBe("image-handedness");
  });

  test.each([1, 2])("a qform alone is used in NIfTI-%s", async (version) => {
    const quarterTurnAboutZ = { bcd: [0, 0, Math.SQRT1_2], offset: [1, 2, 3], qfac: -1 };
    const affine = await affineOf({ version, sform: null, qform: quarterTurnAboutZ });
    expectClose(affine, [0, -3, 0, 1, 2, 0, 0, 2, 0, 0, -4, 3], 1e-6);
  });

  test("a quaternion just longer than 1 is renormalised, and a much longer one refused", async () => {
    const affine = await affineOf({ sform: null, qform: { ...qform, bcd: [0, 1.0001, 0] } });
    expect(affine).toEqual([-2, 0, 0, 1, 0, 3, 0, 2, 0, 0, -4, 3]);
    const path = writeImage(named(), { sform: null, qform: { ...qform, bcd: [1, 1, 0] } });
    expect((await refusal(path)).message).toMatch(/not a rotation/);
  });

  test.each([true, false])("SPM's Analyze origin counts from 1 (little-endian: %s)", async (littleEndian) => {
    const affine = await affineOf({ analyze: true, littleEndian, origin: [2, 1, 3] }, "hdr");
    expect(affine).toEqual([-2, 0, 0, 2, 0, 3, 0, 0, 0, 0, 4, -8]);
  });

  test("with no origin or code, the grid is centred, runs from right to left and names no space", async () => {
    const centred = [-2, 0, 0, 4, 0, 3, 0, -4.5, 0, 0, 4, -4];
    expect(await affineOf({ analyze: true }, "img")).toEqual(centred);
    expect(await affineOf({ sform: null })).toEqual(centred);
    expect((await read({ sform: null })).grid.spaceCode).toBeUndefined();
  });

  test("a .mat file beside an Analyze image is refused by name", async () => {
    const path = writeImage(named("img"), { analyze: true });
    writeFileSync(path.replace(/img$/, "mat"), "");
    expect((await refusal(path)).message).toContain(path.replace(/img$/, "mat"));
  });

  test("a negative Analyze side reverses the second or third axis, but not the first, as in SPM12", async () => {
    const affine = await affineOf({ analyze: true, origin: [2, 2, 3], pixdim: [-2, -3, 4] }, "hdr");
    expect(affine).toEqual([-2, 0, 0, 2, 0, -3, 0, 3, 0, 0, 4, -8]);
  });

  // Written by scipy.io.savemat. The first matrix of a series is zero, and `moved` shifts the third by 1.5 mm.
  test("a NIfTI image's .mat file counts only where it has several matrices, as in SPM", async () => {
    function writeWithMatFile(fixture, shape) {
      const path = writeImage(named(), { shape });
      copyFileSync(`test/fixtures/spm/${fixture}.mat`, path.replace(/nii$/, "mat"));
      return path;
    }
    expect((await readVolume(writeWithMatFile("single", [5, 4, 3]))).grid.affine).toEqual(RAS);
    expect(await allVolumes(writeWithMatFile("unmoved", [5, 4, 3, 3]))).toHaveLength(3);
    expect((await refusal(writeWithMatFile("moved", [5, 4, 3, 3]))).message).toMatch(/volume 3 another orientation/);
  });

  test("metres become millimetres, unless the numbers are plainly millimetres already", async () => {
    const sform = RAS.map((row) => row.map((value) => value / 1000));
    expectClose(await affineOf({ sform, units: 1 }), RAS.slice(0, 3), 1e-6);
    expectClose(await affineOf({ units: 1 }), RAS.slice(0, 3), 0);
  });

  test("an affine that is flat or not finite is refused", async () => {
    for (const first of [RAS[1], [Number.NaN, 0, 0, 0]]) {
      expect((await refusal(writeImage(named(), { sform: [first, ...RAS.slice(1)] }))).message).toMatch(/usable grid/);
    }
  });
});

describe("series", () => {
  test("the time step is converted by the header's unit, which may be absent", async () => {
    const stepOf = async (step, units) =>
      (await readImageHeader(writeImage(named(), { shape: [5, 4, 1, 3], pixdim: [2, 3, 4, step], units }))).timeStep;
    expect(await stepOf(0.72, 2 | 8)).toEqual({ seconds: 0.72, unit: "seconds" });
    expect(await stepOf(2500, 2 | 16)).toEqual({ seconds: 2.5, unit: "milliseconds" });
    expect(await stepOf(2, 2)).toEqual({ seconds: 2 });
    expect(await stepOf(0, 2 | 8)).toBeUndefined();
  });

  test("volumes may be stacked along the fifth dimension, but not along two", async () => {
    expect(await allVolumes(writeImage(named(), { shape: [5, 4, 1, 1, 3] }))).toHaveLength(3);
    expect((await refusal(writeImage(named(), { shape: [5, 1, 1, 4, 3] }))).code).toBe("image-dimensions");
  });

  test("a series is refused where one volume is needed", async () => {
    await expect(read({ shape: [5, 4, 1, 3] })).rejects.toThrow(/holds 3 volumes/);
  });

  test.each(["nii", "nii.gz"])("a large .%s is streamed, and its end is checked", async (ending) => {
    const [voxels, count] = [61 * 59 * 53, 90];
    const { header } = imageParts({ shape: [61, 59, 53, count], type: "Int16", values: [] });
    const values = new Int16Array(voxels * count);
    for (let t = 0; t < count; t++) values.fill(t, t * voxels).fill(-t - 1, (t + 1) * voxels - 1, (t + 1) * voxels);
    const bytes = Buffer.concat([header, Buffer.from(values.buffer)]);
    const stored = ending === "nii" ? bytes : gzipSync(bytes, { level: 1 });
    const path = saved(stored, ending);
    const image = await readImage(path);
    const seen = [];
    for await (const volume of image.volumes()) seen.push([volume[0], volume.at(-2), volume.at(-1)]);
    expect(seen).toEqual(Array.from({ length: count }, (_, t) => [t, t, -t - 1]));
    expect(image.checksums).toEqual({ [path]: sha256(path) });
    truncateSync(path, stored.length - 5);
    const readToEnd = async () => {
      for await (const _ of (await readImage(path)).volumes());
    };
    await expect(readToEnd()).rejects.toThrow(/cut off/);
  });
});

test("a pair has the checksums of both its files", async () => {
  const [path, checksums] = [writeImage(named("hdr")), {}];
  await readVolume(path, checksums);
  const other = path.replace(/hdr$/, "img");
  expect(checksums).toEqual({ [path]: sha256(path), [other]: sha256(other) });
});

describe("refusals name the file and the cause", () => {
  test("a file that is cut off anywhere", async () => {
    for (const whole of [imageBytes(), gzipSync(imageBytes())]) {
      for (const length of [0, 30, whole.length >> 1, whole.length - 1]) {
        const path = saved(whole.subarray(0, length));
        expect(await refusal(path), `${length}`).toMatchObject({ file: path, code: "image-cut-off" });
      }
    }
    expect((await refusal(saved(gzipSync(imageBytes().subarray(0, -4))))).code).toBe("image-cut-off");
  });

  test("compressed data that fail their CRC", async () => {
    const bytes = gzipSync(imageBytes({ shape: [20, 20, 20] }), { level: 0 });
    bytes[5000] ^= 1;
    expect((await refusal(saved(bytes, "nii.gz"))).code).toBe("image-damaged");
  });

  test("a missing file, a folder, and half a pair", async () => {
    expect((await refusal(named())).code).toBe("missing-file");
    mkdirSync(join(folder, "folder.nii"));
    expect((await refusal(join(folder, "folder.nii"))).message).toMatch(/a folder/);
    const path = writeImage(named("hdr"));
    rmSync(path.replace(/hdr$/, "img"));
    expect((await refusal(path)).message).toMatch(/\.img file .* is missing/);
  });

  test("files of other kinds", async () => {
    expect((await refusal(saved("version https://git-lfs.github.com/spec/v1\n"))).message).toMatch(/Git LFS/);
    expect((await refusal(saved(`${"x".repeat(128)}DICM`))).message).toMatch(/DICOM/);
    expect((await refusal(saved("id\tage\n"))).message).toMatch(/not a NIfTI/);
    expect((await refusal(writeImage(named(), { version: 2, intent: 3002 }))).message).toMatch(/CIFTI/);
    expect((await refusal(writeImage(named(), { datatype: 128 }))).message).toMatch(/RGB/);
  });

  test("a header that claims more than the limit, or than the file could hold, is refused on opening", async () => {
    const opening = (shape, ending) => readImage(writeImage(named(ending), { shape, values: [1], version: 2 }));
    await expect(opening([2 ** 40, 2, 2], "nii")).rejects.toThrow(/the limit is/);
    await expect(opening([2, 2, 2, 100_001], "nii")).rejects.toThrow(/the limit is/);
    await expect(opening([500, 500, 500], "nii")).rejects.toThrow(/cut off/);
    await expect(opening([500, 500, 500], "nii.gz")).rejects.toThrow(/cut off/);
  });

  test("a decompression bomb behind a small image", async () => {
    const zeros = gzipSync(Buffer.alloc(2 ** 22));
    const bomb = Buffer.concat([gzipSync(imageBytes()), ...Array(200).fill(zeros)]);
    expect((await refusal(saved(bomb, "nii.gz"))).message).toMatch(/far more than its header says/);
  });
});

test("a mutated file gives a sound volume or an InputError, and nothing else", async () => {
  const random = stream(1, "fuzz");
  const [path, rounds] = [named(), 1200];
  let accepted = 0;
  for (let round = 0; round < rounds; round++) {
    writeFileSync(path, mutatedImage(random, round));
    const volumes = await allVolumes(path).catch((error) => expect(error, `round ${round}`).toBeInstanceOf(InputError));
    if (!Array.isArray(volumes)) continue;
    const { grid, volumeCount } = await readImageHeader(path);
    expect(volumes.map(({ length }) => length)).toEqual(Array(volumeCount).fill(grid.shape.reduce((a, b) => a * b)));
    expect(grid.affine.flat().every(Number.isFinite)).toBe(true);
    accepted++;
  }
  expect(accepted / rounds).toBeGreaterThan(0.2);
  expect(accepted / rounds).toBeLessThan(0.8);
});
