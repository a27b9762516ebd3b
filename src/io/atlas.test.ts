import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { writeImage } from "../../test/support/nifti.ts";
import { InputError } from "../problems.ts";
import { readAtlas } from "./atlas.ts";
import { encodeNifti } from "./nifti/write.ts";

const folder = mkdtempSync(join(tmpdir(), "atlas-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(name, labels, values = [0, 1, 2, 2]) {
  const affine = [
    [2, 0, 0, 0],
    [0, 2, 0, 0],
    [0, 0, 2, 0],
    [0, 0, 0, 1],
  ];
  const image = join(folder, "atlas.nii.gz");
  writeFileSync(
    image,
    await encodeNifti({ grid: { shape: [2, 2, 1], affine, spaceCode: 4 }, data: new Float32Array(values) }),
  );
  writeFileSync(join(folder, name), labels);
  return readAtlas(image, join(folder, name));
}

test.each([
  ["MRIcron", "a.txt", "1 Pole_L 2001\r\n2 Pole_R 2002\r\n\r\n"],
  ["SPM's AAL", "a.txt", "PG\tPole_L\t1\nPD\tPole_R\t2\n"],
  ["BIDS", "dseg.tsv", "index\tname\tcolor\n2\tPole_R\t#ff0000\n1\tPole_L\t#00ff00\n"],
  ["Excel's CSV", "a.csv", "\ufeffROI Name;ROI Label;x\r\nPole_L;1;-3,5\r\nPole_R;2;3,5\r\n"],
  ["a table with a title", "a.tsv", "Regions of the atlas\n\nindex\tname\n1\tPole_L\n2\tPole_R\n"],
  ["a CSV without a header", "a.csv", "1,Pole_L\n2,Pole_R\n"],
  [
    "FreeSurfer",
    "lut.txt",
    "#No. Label Name: R G B A\n\n0  Unknown\t0 0 0 0\n1  Pole_L  70 130 180 0\n2\tPole_R 1 2 3 0\n",
  ],
  ["ITK-SNAP", "a.label", '# IDX R G B\n 1 255 0 0 1 1 1 "Pole_L"\n 2 0 255 0 1 1 1 "Pole_R"\n'],
  ["FSLeyes", "a.lut", "1 0.47059 0.070588 0.51373 Pole_L\n2 1 0 1.0 Pole_R\n"],
  ["Workbench", "a.txt", "Pole_L\n1 120 18 131 255\nPole_R\n2 120 18 132 255\n"],
  [
    "MRtrix",
    "a.txt",
    "0 ??? Unknown 0 0 0 0\n1 L.P Pole_L 25 100 40 255\n1 L.P Pole_L-Proper 25 100 40 255\n2 R.P Pole_R 1 2 3 255\n",
  ],
  [
    "FSL's statistic XML in Latin-1",
    "a.xml",
    Buffer.from(
      '<?xml version="1.0" encoding="ISO-8859-1"?><atlas><header><name>Jülich</name><type>Statistic</type></header><data><label index="0">Pole_L</label><label index="1">Pole_R</label></data></atlas>',
      "latin1",
    ),
  ],
  ["a list", "a.txt", "Pole_L\nPole_R\n"],
  ["a list with the background", "a.txt", "Background\nPole_L\nPole_R\n"],
  [
    "FSL's probabilistic XML",
    "a.xml",
    '<atlas><header><type>Probabilistic</type></header><data><label index="0" x="1">Pole_L</label><label index="1">Pole_R</label></data></atlas>',
  ],
  [
    "FSL's label XML",
    "a.xml",
    '<?xml version="1.0" encoding="ISO-8859-1"?><atlas><header><type>Label</type></header><data><label index="1">Pole_L</label><label index="2">Pole&#95;R</label></data></atlas>',
  ],
  [
    "AAL's XML",
    "a.xml",
    "<atlas><data><label><index>1</index><name>Pole_L</name></label><label><index>2</index><name>Pole_R</name></label></data></atlas>",
  ],
])("labels as written by %s name the same regions", async (_, file, text) => {
  const { names } = await read(file, text);
  expect([names.get(1), names.get(2)]).toEqual(["Pole_L", "Pole_R"]);
});

test("spaces, commas and telling numbers stay in a name", async () => {
  expect([...(await read("a.txt", "1 Area 17\n2 Area 18\n")).names.values()]).toEqual(["Area 17", "Area 18"]);
  expect([...(await read("a.txt", "1\tGyrus, anterior\n2\tCrus 2\n")).names.values()]).toEqual([
    "Gyrus, anterior",
    "Crus 2",
  ]);
});

test("NaN and rounding noise are no region", async () => {
  const { volume, names } = await read("a.txt", "1 A\n2 B\n", [Number.NaN, 1e-15, 1.9999, 1]);
  expect(Array.from(volume.data, (index) => names.get(index) ?? index)).toEqual([0, 0, "B", "A"]);
});

test.each([
  ["a.txt", "A\nB\nC\n", /3 names without numbers/],
  ["a.txt", "Background\nA\n", /2 names without numbers/],
  ["a.txt", "", /names without numbers/],
  ["a.txt", "0 A\n1 B\n", /from 0/],
  ["a.txt", "2001 A\n2002 B\n", /names only 0/],
  ["a.txt", "1 A\n1 B\n2 C\n", /:2: Region 1 has two names/],
  ["a.txt", "1 A\nB\n2 C\n", /:2: Unlike the others/],
  ["a.xml", "<atlas><label>", /end tag/],
])("labels that could misname a region are refused: %s holding %j", async (file, text, message) => {
  const error = await read(file, text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("an image of probabilities is refused", async () => {
  await expect(read("a.txt", "1 A\n", [0, 0.4, 1, 1])).rejects.toThrow(/whole region numbers/);
});

test.each([
  ["a.txt", "1 Left Thalamus 1 2 3 0\n2 Right Thalamus 1 2 3 0\n", ["Left Thalamus", "Right Thalamus"]],
  ["a.tsv", "label\tname\themi\n1\tThalamus\tL\n2\tThalamus\tR\n", ["Thalamus (L)", "Thalamus (R)"]],
])("a region keeps its side: %s holding %j", async (file, text, expected) => {
  expect([...(await read(file, text)).names.values()]).toEqual(expected);
});

async function readVoxelNames(options, labels) {
  const image = writeImage(join(folder, "encoded.nii"), { shape: [options.values.length, 1, 1], ...options });
  if (labels) writeFileSync(join(folder, "encoded.txt"), labels);
  const { volume, names } = await readAtlas(image, labels && join(folder, "encoded.txt"));
  return Array.from(volume.data, (index) => names.get(index));
}

test("region numbers beyond 2^24 stay distinct, or are refused where float32 has rounded them", async () => {
  const [values, labels] = [[312782554, 0, 312782550, 7], "312782550 A\n312782554 B\n"];
  expect(await readVoxelNames({ type: "Uint32", values }, labels)).toEqual(["B", undefined, "A", "region 7"]);
  await expect(readVoxelNames({ type: "Float32", values }, labels)).rejects.toThrow("float32");
});

test("integers that were rescaled to the range of int16 give their region numbers, but probabilities do not", async () => {
  const slope = 9170 / 65535;
  const values = [0, 2001, 2002, 9170].map((region) => Math.round(region / slope) - 32768);
  const expected = [undefined, "region 2001", "region 2002", "region 9170"];
  expect(await readVoxelNames({ type: "Int16", values, slope, intercept: 32768 * slope })).toEqual(expected);
  await expect(readVoxelNames({ type: "Uint8", values: [0, 100, 255], slope: 1 / 255 })).rejects.toThrow(
    "whole region",
  );
});
