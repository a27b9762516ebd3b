import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { temporaryFolder } from "./cli.ts";

const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

function formatCell(value) {
  if (value === null) return "<c/>";
  if (typeof value === "number") return `<c><v>${value}</v></c>`;
  if (typeof value === "string") return `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  return value.xml;
}

function formatWorksheet({ rows = [], merged = [] }) {
  const data = rows.map((cells) => `<row>${cells.map(formatCell).join("")}</row>`).join("");
  const ranges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
  return `<worksheet><sheetData>${data}</sheetData><mergeCells>${ranges}</mergeCells></worksheet>`;
}

/** Writes an xlsx file whose rows and cells have no `r` attribute. A sheet without `rows` is a chart sheet. */
export function writeWorkbook(sheets, workbookXml = "") {
  const entries = sheets.map(
    ({ name, state = "visible" }, index) => `<sheet name="${name}" state="${state}" r:id="id${index}"/>`,
  );
  const links = sheets.map(
    ({ rows }, index) =>
      `<Relationship Id="id${index}" Type="${RELATIONSHIPS}/${rows ? "worksheet" : "chartsheet"}" Target="s${index}.xml"/>`,
  );
  const parts = [
    [
      "xl/workbook.xml",
      `<workbook xmlns:r="${RELATIONSHIPS}"><sheets>${entries.join("")}</sheets>${workbookXml}</workbook>`,
    ],
    ["xl/_rels/workbook.xml.rels", `<Relationships>${links.join("")}</Relationships>`],
    ...sheets.map((sheet, index) => [`xl/s${index}.xml`, formatWorksheet(sheet)]),
  ];
  const file = join(temporaryFolder(), "table.xlsx");
  writeFileSync(file, zipSync(Object.fromEntries(parts.map(([name, xml]) => [name, Buffer.from(xml)]))));
  return file;
}
