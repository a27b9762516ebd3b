import { expect, test } from "vitest";
import { writeWorkbook } from "../../../test/support/workbook.ts";
import { readTable } from "./read.ts";
import { tableOfRecords } from "./records.ts";

const createSheet = (name, value, state) => ({
  name,
  state,
  rows: [
    ["id", "x"],
    ["a", value],
  ],
});
const readValues = async (sheets, sheet) => [...(await readTable(writeWorkbook(sheets), { sheet })).numbers("x")];

test("chart sheets, hidden sheets and a codebook are not read", async () => {
  const codebook = {
    name: "codes",
    rows: [
      ["name", "meaning"],
      ["id", "the participant"],
    ],
  };
  expect(
    await readValues([{ name: "chart" }, createSheet("pilot", 1, "hidden"), createSheet("data", 2), codebook]),
  ).toEqual([2]);
});

test("of two tables of samples, `sheet` must choose one", async () => {
  const sheets = [createSheet("wave 1", 1), createSheet("wave 2", 2), createSheet("pilot", 3, "hidden")];
  await expect(readValues(sheets)).rejects.toThrow('"wave 1", "wave 2"');
  expect([await readValues(sheets, "Wave 2"), await readValues(sheets, "pilot")]).toEqual([[2], [3]]);
  await expect(readValues(sheets, "final")).rejects.toThrow('no sheet "final"');
});

test("a merged cell applies to each of its rows, and a merged title stays a title", async () => {
  const rows = [["Study"], ["id", "site", "x"], ["a", "A", 1], ["b", null, 2], ["c", "B", 3], ["d", null, 4]];
  const table = await readTable(writeWorkbook([{ name: "data", rows, merged: ["A1:C1", "B3:B4"] }]));
  expect([table.text("site"), [...table.numbers("x")]]).toEqual([
    ["A", "A", "B", ""],
    [1, 2, 3, 4],
  ]);
});

test("typed numbers are independent of the decimal marks in text cells", async () => {
  expect(
    await readValues([
      {
        name: "data",
        rows: [
          ["id", "x"],
          ["a", 23.456],
          ["b", "1,5"],
        ],
      },
    ]),
  ).toEqual([23.456, 1.5]);
  expect([...tableOfRecords([{ x: 23.456, runs: "1,2" }], "records").numbers("x")]).toEqual([23.456]);
});

test.each([
  ["<c><f>1+1</f><v/></c>", "", undefined],
  ["<c><f>1+1</f></c>", "", undefined],
  ["<c><f>1+1</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>', undefined],
  ["<c><f>1-1</f><v>0</v></c>", "", "0"],
  ['<c><f t="shared" si="0"/><v>2</v></c>', "", "2"],
  ['<c t="str"><f>""</f><v></v></c>', "", ""],
])("the formula %s is refused only where its column is read and it has no result", async (xml, settings, expected) => {
  const table = await readTable(writeWorkbook([createSheet("data", { xml })], settings));
  expect(table.text("id")).toEqual(["a"]);
  if (expected === undefined) expect(() => table.text("x")).toThrow("has a formula whose result");
  else expect(table.text("x")).toEqual([expected]);
});
