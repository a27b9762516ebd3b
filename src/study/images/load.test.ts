import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { RAS, writeImage } from "../../../test/support/nifti.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { smooth } from "../../image/smooth.ts";
import { bytesHeld, openFeatures } from "../../io/feature-store.ts";
import { stream } from "../../numeric/random.ts";
import { InputError } from "../../problems.ts";
import { inlineRunner } from "../../work.ts";
import { loadImageSource } from "./load.ts";

const shape = [10, 8, 6];
const grid = { shape, affine: RAS, spaceCode: 4 };
const ALL = Array.from({ length: 480 }, (_, voxel) => voxel);
const folder = temporaryFolder();
let files = 0;

const save = (values, options = {}) => writeImage(join(folder, `${files++}.nii.gz`), { shape, values, ...options });
const saveMask = (inside, options = {}) => save(ALL.map(inside).map(Number), options);
const without = (values, lacks, gap = Number.NaN) => values.map((value, voxel) => (lacks(voxel) ? gap : value));
const mirrored = (values) => ALL.map((voxel) => values[voxel + 9 - 2 * (voxel % 10)]);
const LAS = [[-2, 0, 0, 8], ...RAS.slice(1)];
const shifted = (millimetres) => [[2, 0, 0, -10 + millimetres], ...RAS.slice(1)];

function noise(seed) {
  const random = stream(seed);
  return ALL.map(() => Math.fround(5 + random.normal()));
}

async function load(images, { mask = undefined, featureBytes = 1e9, ...request } = {}) {
  const rows = images.map((image, row) => ({
    subject: `sub-${row}`,
    images: [image].flat(),
    mask: [mask].flat().at(row) ?? mask,
  }));
  const options = { runner: inlineRunner, featureBytes, spillFolder: () => folder };
  const source = await loadImageSource({ key: "sources.grey", name: "grey", rows, ...request }, options);
  const features = openFeatures(source.features);
  const matrix = Array.from({ length: features.rows }, (_, row) => {
    const values = new Float32Array(features.columns);
    features.read(row, 0, values);
    return Array.from(values);
  });
  return { ...source, matrix, voxels: Array.from(source.layout.parts[0].voxels), said: source.notes.join("\n") };
}

async function problemsOf(images, request = {}) {
  const error = await load(images, request).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.problems;
}

describe("voxels", () => {
  test("with no mask, those that are finite and non-zero in everyone are used, and counted", async () => {
    const lacks = [(v) => v < 40, (v) => v < 40 || v === 77, (v) => v < 41, (v) => v < 30, (v) => v < 40];
    const images = lacks.map((lack, i) => without(noise(i), lack, [0, Number.POSITIVE_INFINITY, Number.NaN][i % 3]));
    const { voxels, matrix, said, voxelsLost } = await load(images.map((values) => save(values)));
    expect(voxels).toEqual(ALL.filter((voxel) => voxel > 40 && voxel !== 77));
    expect(matrix).toEqual(images.map((values) => voxels.map((voxel) => values[voxel])));
    expect(said).toMatch(/No mask was given: the 438 voxels/);
    expect(voxelsLost).toEqual([]);
  });

  test.each([undefined, 2.5])(
    "smoothing adds no voxels, and a model's layout gets the same values (resample: %s)",
    async (resample) => {
      const images = [0, 1].map((i) => save(without(noise(i), (voxel) => voxel >= 320, 0)));
      const trained = await load(images, { smooth: 8, resample });
      expect(trained.voxels).toHaveLength(resample ? 8 * 9 * 5 : 320);
      expect((await load(images, { smooth: 8, resample, layout: trained.layout })).matrix).toEqual(trained.matrix);
    },
  );

  test("the background is never stored, even if the first image has no zeros", async () => {
    const images = [0, 1, 2, 3].map((i) => save(without(noise(i), (voxel) => i > 0 && voxel >= 100, 0)));
    expect(bytesHeld((await load(images)).features)).toBe(4 * 100 * 4);
  });

  test("inside a mask, zero is a value; NaN and ±1e-15 in the mask are outside", async () => {
    const mask = save(ALL.map((voxel) => [1, Number.NaN, 1e-15, -1e-15, 0, 0.5][voxel % 6]));
    const { voxels, matrix, notes } = await load([save(without(noise(0), (v) => v === 0, 0)), save(noise(1))], {
      mask,
    });
    expect(voxels).toEqual(ALL.filter((voxel) => [0, 5].includes(voxel % 6)));
    expect([matrix[0][0], notes]).toEqual([0, []]);
  });

  test.each([0, 1, 4])("whoever costs many voxels is named, when they come at place %s", async (costly) => {
    const images = [0, 1, 2, 3, 4].map((i) => save(without(noise(i), (v) => v === i || (i === costly && v >= 400))));
    for (const mask of [undefined, saveMask(() => true)]) {
      const { voxelsLost, said, voxels } = await load(images, { mask });
      expect(voxels).toEqual(ALL.slice(5, 400));
      expect(voxelsLost).toEqual([{ subject: `sub-${costly}`, voxels: 81 }]);
      expect(said).toContain(`sub-${costly} (81)`);
    }
  });

  test("two people who lack the same half are named too", async () => {
    const images = [0, 1, 2, 3, 4].map((i) => save(without(noise(i), (voxel) => i < 2 && voxel >= 240)));
    expect((await load(images)).said).toContain("sub-0, sub-1 cover much less");
  });

  test("a person's several rows count as one", async () => {
    const rows = [0, 1, 2, 3].map((i) => ({
      subject: `sub-${i >> 1}`,
      images: [save(without(noise(i), (v) => i > 1 && v < 50))],
    }));
    expect((await load([], { rows })).voxelsLost).toEqual([{ subject: "sub-1", voxels: 50 }]);
  });

  test("with a mask for each row, the voxels inside all of them are used", async () => {
    const mask = [10, 12, 11, 200].map((first, i) => saveMask((voxel) => voxel >= first && voxel !== 300 + i));
    const { voxels, voxelsLost, checksums } = await load(
      [0, 1, 2, 3].map((i) => save(noise(i))),
      { mask },
    );
    expect(voxels).toEqual([...ALL.slice(200, 300), ...ALL.slice(304)]);
    expect(voxelsLost).toEqual([{ subject: "sub-3", voxels: 189 }]);
    expect(Object.keys(checksums)).toEqual(expect.arrayContaining(mask));
  });

  test("images with nothing in common are refused", async () => {
    const images = [0, 1].map((i) => save(without(noise(i), (voxel) => voxel % 2 === i)));
    expect(await problemsOf(images)).toMatchObject([{ code: "no-voxels", key: "sources.grey" }]);
  });

  test("a mask that has changed since the last source is read again", async () => {
    const [mask, images] = [saveMask((voxel) => voxel < 300), [save(noise(0)), save(noise(1))]];
    const [first, second] = [await load(images, { mask }), await load(images, { mask })];
    expect(second.layout.parts[0].voxels).toBe(first.layout.parts[0].voxels);
    writeFileSync(mask, readFileSync(saveMask((voxel) => voxel < 299)));
    expect((await load(images, { mask })).voxels).toHaveLength(299);
  });
});

describe("grids", () => {
  test.each([undefined, 5])(
    "LAS and RAS files give the same features, on the first one's grid (smooth: %s)",
    async (fwhm) => {
      const inside = (voxel) => voxel % 10 < 7;
      const plain = await load([save(noise(0)), save(noise(1))], { mask: saveMask(inside), smooth: fwhm });
      const mask = save(mirrored(ALL.map(inside).map(Number)), { sform: LAS });
      const mixed = await load([save(noise(0)), save(mirrored(noise(1)), { sform: LAS })], { mask, smooth: fwhm });
      expect([mixed.matrix, mixed.layout, mixed.notes]).toEqual([plain.matrix, plain.layout, []]);
      expect((await load([save(noise(0), { sform: LAS }), save(noise(1))])).layout.parts[0].grid.affine).toEqual(LAS);
    },
  );

  test("rounding in an affine, and a fourth size of 1, are accepted", async () => {
    const images = [save(noise(0)), save(noise(1), { sform: shifted(1e-3), shape: [...shape, 1] })];
    expect((await load(images)).matrix).toEqual([noise(0), noise(1)]);
  });

  test("images on another grid are one problem that shows both grids", async () => {
    const images = [0, 1, 2].map((i) => save(noise(i), { sform: shifted(i && 2) }));
    const [{ file, message, remedy }, ...others] = await problemsOf(images);
    expect([file, others]).toEqual([images[1], []]);
    for (const part of ["(-8, -20, -30)", "(-10, -20, -30)", images[0], images[2]]) expect(message).toContain(part);
    expect(remedy).toContain("resample");
  });

  test("resampling interpolates, says so, and drops what an image does not reach", async () => {
    const images = [save(noise(0)), save(noise(1), { sform: shifted(1) })];
    const { voxels, matrix, said } = await load(images, { resample: true, mask: saveMask(() => true) });
    expect(voxels).toEqual(ALL.filter((voxel) => voxel % 10 > 0));
    const second = noise(1);
    expectClose(
      matrix[1],
      voxels.map((voxel) => (second[voxel - 1] + second[voxel]) / 2),
      1e-7,
    );
    expect(said).toContain("put 1 of the images on a grid");
  });

  test("resampling can aim at the mask's grid or at a voxel size", async () => {
    const images = [save(noise(0)), save(noise(1))];
    const gridOf = async (request) => (await load(images, request)).layout.parts[0].grid;
    expect((await gridOf({ resample: "mask", mask: saveMask(() => true, { sform: shifted(1) }) })).affine).toEqual(
      shifted(1),
    );
    expect((await gridOf({ resample: 4 })).shape).toEqual([5, 6, 6]);
    for (const resample of ["mask", 0.001])
      expect((await problemsOf(images, { resample }))[0].key).toBe("sources.grey.resample");
  });

  test("a mask on another grid is resampled and noted, unless it barely overlaps or is empty", async () => {
    const images = [save(noise(0)), save(noise(1))];
    const { voxels, said } = await load(images, { mask: saveMask((v) => v % 10 === 3, { sform: shifted(4.4) }) });
    expect(voxels).toEqual(ALL.filter((voxel) => voxel % 10 === 5));
    expect(said).toContain("nearest neighbour");
    expect((await problemsOf(images, { mask: saveMask(() => true, { sform: shifted(18) }) }))[0].code).toBe(
      "mask-overlap",
    );
    expect((await problemsOf(images, { mask: saveMask(() => false) }))[0].code).toBe("mask-empty");
  });

  test("a header without an orientation is noted", async () => {
    expect((await load([0, 1].map((i) => save(noise(i), { sform: null })))).said).toMatch(/which side is left in 2 of/);
  });
});

describe("problems", () => {
  test("all are reported together, each with its file", async () => {
    const cutOff = save(noise(9));
    writeFileSync(cutOff, readFileSync(cutOff).subarray(0, 900));
    const faulty = {
      "missing-file": join(folder, "absent.nii"),
      "image-cut-off": cutOff,
      "image-blank": save(ALL.map(() => 0)),
      "image-volumes": save([...noise(1), ...noise(2)], { shape: [...shape, 2] }),
      "image-duplicate": save(noise(3)),
    };
    const mask = join(folder, "no-mask.nii");
    const problems = await problemsOf([...Object.values(faulty), save(noise(3), { type: "Float64" }), save(noise(4))], {
      mask,
    });
    expect(problems.map(({ code, file }) => [code, file]).sort()).toEqual(
      Object.entries({ ...faulty, "missing-file": mask }).sort(),
    );
    expect(problems[0].message).toContain("absent.nii");
    expect(problems.at(-1).message).toContain("sub-4, sub-5 have the same image");
  });

  test("an image that is empty or constant, everywhere or in the mask, is named", async () => {
    const images = [noise(0), ALL.map(() => Number.NaN), ALL.map(() => 3), without(noise(1), (v) => v < 300, 0)];
    const problems = await problemsOf(
      images.map((values) => save(values)),
      { mask: saveMask((voxel) => voxel < 300) },
    );
    expect(problems.map(({ message }) => message.split(":")[0])).toEqual([
      "The image of sub-1 is empty",
      "The image of sub-2 is constant",
      "The image of sub-3 is empty where it is used",
    ]);
  });

  test("an image whose values would overflow or vanish is named", async () => {
    const images = [noise(0), noise(1).with(477, -3e38), noise(2).map((value) => value * 1e-25)];
    expect((await problemsOf(images.map((values) => save(values)))).map(({ message }) => message)).toEqual([
      expect.stringContaining("sub-1 reaches ±3.0e+38"),
      expect.stringContaining("sub-2 lies within ±1e-18"),
    ]);
  });

  test("binary images with equal counts, people who agree in a tiny mask, and one person's repeats are no duplicates", async () => {
    const lesions = [
      [3, 9],
      [4, 8],
      [5, 7],
    ].map((sites) => saveMask((voxel) => sites.includes(voxel)));
    expect((await load(lesions, { mask: saveMask(() => true) })).matrix).toHaveLength(3);
    expect((await load(lesions, { mask: saveMask((voxel) => voxel < 4) })).matrix[2]).toEqual([0, 0, 0, 0]);
    const repeated = { subject: "sub-0", images: [save(noise(0))] };
    expect((await load([], { rows: [repeated, repeated] })).matrix).toEqual([noise(0), noise(0)]);
  });
});

describe("rows", () => {
  test("a 4D file gives the chosen volumes, and must have one for each row of the table", async () => {
    const path = save([0, 1, 2].flatMap(noise), { shape: [...shape, 3] });
    expect((await load([2, 0].map((index) => ({ path, index, count: 3 })))).matrix).toEqual([noise(2), noise(0)]);
    const [{ message }] = await problemsOf([0, 1].map((index) => ({ path, index, count: 2 })));
    expect(message).toBe("It holds 3 volumes, but the table has 2 rows.");
  });

  test.each([1e9, 4000, 0])("joined parts and means are the same with %s bytes of memory", async (featureBytes) => {
    const lacks = (row, part) => (voxel) => row === 1 && voxel === part;
    const images = [0, 1, 2, 3].map((row) => [0, 1].map((part) => without(noise(2 * row + part), lacks(row, part))));
    const { matrix, features, layout } = await load(
      images.map((parts) => parts.map((values) => save(values))),
      { means: [[0, 3]], featureBytes },
    );
    const rows = images.map(([first, second]) => [...first.toSpliced(0, 1), ...second.toSpliced(1, 1)]);
    expect(matrix).toEqual([...rows, rows[0].map((value, i) => Math.fround((value + rows[3][i]) / 2))]);
    expect(layout.parts.map(({ voxels }) => voxels[0])).toEqual([1, 0]);
    expect(bytesHeld(features)).toBeLessThanOrEqual(featureBytes);
  });

  test("volumes in memory are smoothed like files, and left as they were", async () => {
    const volumes = [0, 1].map((i) => ({ grid, data: Float32Array.from(noise(i)) }));
    const expected = volumes.map((volume) => Array.from(smooth(volume, 6).data));
    expect((await load(volumes, { smooth: 6 })).matrix).toEqual(expected);
    expect((await load([save(noise(0)), save(noise(1))], { smooth: 6 })).matrix).toEqual(expected);
    expect(Array.from(volumes[0].data)).toEqual(noise(0));
    expect((await problemsOf([{ grid, data: new Float32Array(3) }]))[0].code).toBe("image-in-memory");
  });
});

describe("a model's layout", () => {
  const layout = { kind: "image", parts: [{ grid, voxels: Int32Array.from(ALL.slice(100, 400)) }] };

  test("fixes the voxels, in any axis order, and leaves gaps to be imputed", async () => {
    const values = without(noise(0), (voxel) => voxel === 101);
    const source = await load([save(mirrored(values), { sform: LAS })], {
      layout,
      mask: saveMask((voxel) => voxel < 5),
    });
    expect([source.matrix, source.hasMissingValues]).toEqual([[values.slice(100, 400)], true]);
    expect(source.said).toContain("imputed, for sub-0 (1)");
  });

  test("refuses another grid unless asked to resample, and mostly empty images", async () => {
    const moved = [save(noise(0), { sform: shifted(2) })];
    expect((await problemsOf(moved, { layout }))[0].message).toContain("that of the model is");
    expect((await load(moved, { layout, resample: true })).matrix[0][1]).toBe(noise(0)[100]);
    expect((await problemsOf([save(without(noise(0), (voxel) => voxel > 150))], { layout }))[0].code).toBe(
      "image-coverage",
    );
  });
});
