import { createHash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { InputError } from "../../problems.ts";
import { formatTsv } from "./format.ts";
import { readTable } from "./read.ts";

function read(contents, name = "table.csv") {
  const file = join(temporaryFolder(), name);
  writeFileSync(file, contents);
  return readTable(file);
}

test.each([
  ["commas", "id,age\n007,20.5\n7,1234\n"],
  ["tabs and no final newline", "id\tage\n007\t20.5\n7\t1234"],
  ["semicolons and decimal commas", "id;age\n007;20,5\n7;1234\n"],
  ["a byte order mark and CRLF", "\ufeffid,age\r\n007,20.5\r\n7,1234\r\n"],
  ["quotes and thousands separators", '"id","age"\n"007","20.5"\n"7","1,234.0"\n'],
  ["empty rows and padding", "\nid , age,\n,,\n007 , 20.5,\n\n7,1234,\n"],
  ["a title and a footnote", "My study,\n\nid,age\n007,20.5\n7,1234\nExported on Monday\n"],
  ["a row of units", "id,age\n,years\n007,20.5\n7,1234\n"],
  ["groups of columns", "Person,Measures,,Clinic\nid,age,x,site\n007,20.5,1,a\n7,1234,2,b\n"],
  ["full-width digits", "id,age\n007,２０．５\n7,1234\n"],
  ["semicolons in every row's cells", "id,age,tasks\n007,20.5,rest;nback\n7,1234,rest;faces\n"],
  ["a repeated header", "id,age\n007,20.5\nid,age\n7,1234\n"],
  ["R's row numbers", '"id" "age"\n"1" "007" 20.5\n"2" "7" 1234\n'],
])("a table with %s reads as the clean one", async (_, text) => {
  const table = await read(text);
  expect(table.text("id")).toEqual(["007", "7"]);
  expect([...table.numbers("age")]).toEqual([20.5, 1234]);
});

test("a first person without numbers is not taken for the names under groups of columns", async () => {
  expect((await read("id,,x\na,F,n/a\nb,M,1\nc,F,2\n")).text("id")).toEqual(["a", "b", "c"]);
});

test("a workbook with a title reads as the clean table, with its own row numbers", async () => {
  const table = await readTable("test/fixtures/titled.xlsx");
  expect([table.text("id"), [...table.numbers("age")], table.line(0)]).toEqual([["007", "7"], [20.5, 1234], 4]);
});

function workbookWith(rows) {
  const text = (at, value) => `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const sheet = `<worksheet><sheetData><row r="1">${text("A1", "id")}${text("B1", "x")}</row>${rows}</sheetData></worksheet>`;
  const parts = unzipSync(readFileSync("test/fixtures/titled.xlsx"));
  return Buffer.from(zipSync({ ...parts, "xl/worksheets/sheet1.xml": Buffer.from(sheet) }));
}
const errorRow = (value) => `<row r="2"><c r="A2"><v>1</v></c><c r="B2" t="e"><f>1/0</f><v>${value}</v></c></row>`;

test("a workbook's error cell is refused as in CSV, and its #N/A is missing", async () => {
  const numbers = async (value) => [...(await read(workbookWith(errorRow(value)), "a.xlsx")).numbers("x")];
  await expect(numbers("#DIV/0!")).rejects.toThrow('"#DIV/0!" in the column "x" is not a number');
  expect(await numbers("#N/A")).toEqual([Number.NaN]);
});

test("a small workbook that would unpack or spread past the limits is refused", async () => {
  const corner = workbookWith('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>');
  await expect(read(corner, "a.xlsx")).rejects.toThrow("limit of 10,000,000 cells");
  const bomb = workbookWith(`<!-- ${Array.from({ length: 100_000 }, (_, i) => Math.sin(i))} -->`);
  const UNPACKED_SIZE_BEFORE_NAME = 22;
  bomb.writeUInt32LE(2 ** 28 + 1, bomb.lastIndexOf("xl/worksheets/sheet1.xml") - UNPACKED_SIZE_BEFORE_NAME);
  await expect(read(bomb, "a.xlsx")).rejects.toThrow("limit of 256 MiB unpacked");
});

test("three decimals after a typographic minus, or in full-width digits, are decimals", async () => {
  expect([...(await read("id,x\na,−1.234\nb,２．３４５\n")).numbers("x")]).toEqual([-1.234, 2.345]);
});

test("SPM's motion parameters have no header, and lose no row", async () => {
  const table = await read("   0.0000000e+00   0.0000000e+00\n  -5.2910127e-03  -1.6878758e-02\n", "rp_a.txt");
  expect([table.hasHeader, ...table.numbers("column_2")]).toEqual([false, 0, -1.6878758e-2]);
});

test("n/a, NA, NaN and empty cells are missing", async () => {
  const table = await read("id,x\na,n/a\nb,NA\nc,NaN\nd,\ne,0\n");
  expect([...table.numbers("x")]).toEqual([Number.NaN, Number.NaN, Number.NaN, Number.NaN, 0]);
});

test.each([
  ["text among numbers", 'id,x\n"a\nb",1\nc,0x10\n', "not-a-number", 4],
  ["a number with two readings", "id;x\na;1,234\nb;2,345\n", "ambiguous-number", 2],
  ["a first person with text for a number", "id,x\na,unknown\nb,1\nc,2\n", "not-a-number", 2],
  ["a superscript", "id,x\na,1\nb,10²\n", "not-a-number", 3],
  ["a short row", "id,y,x\na,1,2\nb,1\nc,1,2\n", "ragged-row", 3],
  ["unquoted decimal commas", "id,x\na,1,5\nb,2,5\n", "ragged-row", 2],
  ["an open quote", 'id,x\na,1\n"b,2\nc,3\n', "bad-quote", 3],
  ["ditto marks that would merge rows", 'id,x,site\na,1,"\nb,2,"\nc,3,A\n', "bad-quote", 2],
  ["a decimal typed with the other mark", "id\tx\na\t2.31\nb\t2,345\n", "ambiguous-number", 3],
  ["points that may group thousands beside decimal commas", "id;y;x\na;2,5;4.123\nb;2,6;987\n", "ambiguous-number", 2],
  ["a first person with words for every number", "id,x,y\na,not scanned,no data\nb,1,2\nc,2,3\n", "not-a-number", 2],
  ["89+ in a column that is no age", "id,x\na,1\nb,89+\n", "not-a-number", 3],
  ["two different columns of one name", "x,x\n1,2\n", "duplicate-column", undefined],
  ["Latin-1", Buffer.from("id,x\né,1\n", "latin1"), "not-utf-8", undefined],
  ["too many columns", `${"x,".repeat(500_000)}x\n`, "table-too-large", undefined],
])("%s is refused by name", async (_, text, code, line) => {
  const error = await read(text)
    .then((table) => table.numbers("x"))
    .catch((error) => error);
  expect([error.problems[0].code, error.problems[0].line]).toEqual([code, line]);
});

test("rows and quoted line breaks survive the joins between the pieces of a large file", async () => {
  const cell = `${"é".repeat(300)}\n`.repeat(30).trim();
  const table = await read(
    formatTsv(
      ["id", "text"],
      Array.from({ length: 600 }, (_, id) => [id, cell]),
    ),
  );
  expect([table.length, table.line(599), new Set(table.text("text")).size]).toEqual([600, 2 + 599 * 30, 1]);
});

test.each([
  ["a list in a column of text", "x\truns\n23.456\t1,2\n24.001\tall\n", [23.456, 24.001]],
  ["a list in a column of numbers", "x\truns\n23.456\t1,2\n24.01\t1\n", [23.456, 24.01]],
  ["one decimal comma among points", "id\tx\na\t23.456\nb\t23.45\nc\t23,5\n", [23.456, 23.45, 23.5]],
  ["decimal commas in another column", "y;x\n0,5;2,345\n1;3,456\n", [2.345, 3.456]],
  ["points that group thousands", "id;x\na;1.234.567\nb;987.654\n", [1234567, 987654]],
  ["commas that group thousands", "id\tx\na\t1,234.5\nb\t2,345\n", [1234.5, 2345]],
])("the decimal mark is right with %s", async (_, text, expected) => {
  expect([...(await read(text)).numbers("x")]).toEqual(expected);
});

test.each([
  [['"come', "over", 'here"', "twice"]],
  [["a", '"Hello," she said', "c", "d"]],
  [["a", "b", '"never closed', "d"]],
  [['"', '"', "c", '"']],
])("unescaped quotes in a TSV are text, and each line stays a row: %j", async (words) => {
  const table = await read(
    `onset\tword\n${[...words, ..."efghijkl"].map((word, index) => `${index}\t${word}\n`).join("")}`,
  );
  expect([table.text("word"), table.line(3)]).toEqual([[...words, ..."efghijkl"], 5]);
});

test.each(["Unique identifier", "id"])("a row of descriptions that starts with %j is skipped", async (first) => {
  const table = await read(`id\tsex\tx\n${first}\tSex\tVolume in mm^3\na\tF\t1\nb\tM\t2\n`);
  expect([table.text("id"), [...table.numbers("x")]]).toEqual([
    ["a", "b"],
    [1, 2],
  ]);
});

test("a top-coded age is read as its cap", async () => {
  expect([...(await read("id,AGE_AT_SCAN\na,70\nb,89+\nc,90+\n")).numbers("AGE_AT_SCAN")]).toEqual([70, 89, 90]);
});

test.each([
  ["lh.aparc.area", "lh_insula_area", 2, Number.NaN],
  ["id", "lh_insula_thickness", 2, Number.NaN],
  ["id", "lh_cuneus_volume", 2, Number.NaN],
  ["id", "lh_insula_thickness", -0.2, 0],
  ["id", "lh_lesion_volume", 2, 0],
  ["lh.aparc.foldind", "lh_insula_foldind", 2, 0],
  ["Measure:volume", "5th-Ventricle", 2, 0],
])("beside %s, 0 in %s with another value of %d is read as %d", async (id, name, other, expected) => {
  const table = await read(`${id}\t${name}\na\t${other}\nb\t0.0\n`);
  expect([[...table.numbers(name)], table.isMissing(1, 1)]).toEqual([[other, expected], Number.isNaN(expected)]);
});

test("the checksum is that of the parsed bytes when the file is replaced during the read", async () => {
  const [file, replacement] = ["a.csv", "b.csv"].map((name) => join(temporaryFolder(), name));
  const versions = [1, 2].map((value) => `id,x\na,${value}\n`);
  for (let tickCount = 0; tickCount < 20; tickCount++) {
    writeFileSync(file, versions[0]);
    writeFileSync(replacement, versions[1]);
    const checksums = {};
    const reading = readTable(file, { checksums });
    for (let tick = 0; tick < tickCount; tick++) await setImmediate();
    renameSync(replacement, file);
    const parsed = versions[(await reading).number(0, 1) - 1];
    expect(checksums[file]).toBe(`sha256:${createHash("sha256").update(parsed).digest("hex")}`);
  }
});

test("hostile text is written as text, and read back as it was", async () => {
  const cells = ["=1+1", "'=1", "@x", "<script>", "../x", 'a\t"b"\nc', "-5", "__proto__"];
  const text = formatTsv(
    ["id", "x"],
    cells.map((cell) => [cell, null]),
  );
  expect(text).toContain("\n'=1+1\tn/a\n");
  expect((await read(text)).text("id")).toEqual(cells);
});

test("every decimal is read to the bit", async () => {
  const decimal = fc.stringMatching(/^-?\d{1,9}(\.\d{0,9})?$/);
  const cells = await fc.sample(decimal, { seed: 1, numRuns: 2000 });
  expect([...(await read(`id,x\n${cells.map((cell) => `a,${cell}`).join("\n")}`)).numbers("x")]).toEqual(
    cells.map(Number),
  );
});

test("any text gives a table or an input error", async () => {
  const unit = fc.constantFrom(...'a1,;\t \n\r"#.');
  const property = fc.property(fc.string({ unit, maxLength: 40, size: "max" }), async (text) => {
    const outcome = await read(text).catch((error) => error);
    expect(outcome instanceof InputError || outcome.header.length > 0).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
