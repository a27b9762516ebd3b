/** The structure of an xlsx package that `read-excel-file` does not report. */
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { type UnzipFileInfo, unzipSync, zipSync } from "fflate";
import { decodeUtf8 } from "../text.ts";
import { refuseAbove } from "./limits.ts";
import { normaliseWorksheet, type WorksheetLayout } from "./worksheet-xml.ts";

const WORKBOOK_PART = "xl/workbook.xml";
const SHEET_ELEMENT = /<(?:\w+:)?sheet\s(?:"[^"]*"|'[^']*'|[^<>"'])*>(?:\s*<\/(?:\w+:)?sheet>)?/g;

export interface Worksheet {
  name: string;
  /** Among all sheets, chart sheets included. */
  index: number;
  isHidden: boolean;
  partName: string;
}

export interface WorkbookParts {
  parts: Record<string, Uint8Array>;
  worksheets: Worksheet[];
  /** Whether the program that wrote the workbook left its formulas for the next one to calculate. */
  needsCalculation: boolean;
}

/** The attributes of the elements called `name`. Namespace prefixes are dropped. */
function findAttributes(parent: XmlElement, name: string): Record<string, string>[] {
  const getLocalName = (qualified: string): string => qualified.slice(qualified.indexOf(":") + 1);
  return parent.children.flatMap((child) => {
    if (!(child instanceof XmlElement)) return [];
    if (getLocalName(child.name) !== name) return findAttributes(child, name);
    return Object.fromEntries(Object.entries(child.attributes).map(([key, value]) => [getLocalName(key), value]));
  });
}

export function unpackWorkbook(zip: Uint8Array, file: string): WorkbookParts {
  let byteCount = 0;
  function filter({ name, originalSize }: UnzipFileInfo): boolean {
    if (!/\.xml(\.rels)?$/.test(name)) return false;
    byteCount += originalSize;
    refuseAbove("unpackedBytes", byteCount, file);
    return true;
  }
  const parts = unzipSync(zip, { filter });
  const [workbook, relationships] = [WORKBOOK_PART, "xl/_rels/workbook.xml.rels"].map((name) => {
    if (!parts[name]) throw new Error(`it has no part ${name}`);
    return parseXml(decodeUtf8(parts[name], file)).root as XmlElement;
  });
  const partNames = new Map(
    findAttributes(relationships, "Relationship")
      .filter(({ Type }) => Type.endsWith("/worksheet"))
      .map(({ Id, Target }) => [Id, Target.startsWith("/") ? Target.slice(1) : `xl/${Target}`]),
  );
  const worksheets = findAttributes(workbook, "sheet").flatMap(({ name, id, state = "visible" }, index) => {
    const partName = partNames.get(id);
    return partName === undefined ? [] : { name, index, isHidden: state !== "visible", partName };
  });
  const needsCalculation = findAttributes(workbook, "calcPr").some(({ fullCalcOnLoad }) =>
    ["1", "true"].includes(fullCalcOnLoad),
  );
  return { parts, worksheets, needsCalculation };
}

/** A workbook that holds `selected` in normalised form, and no other sheet. */
export function repackWorkbook(
  { parts, worksheets, needsCalculation }: WorkbookParts,
  selected: readonly Worksheet[],
  file: string,
): { zip: Buffer; layouts: WorksheetLayout[] } {
  const kept = { ...parts };
  for (const { partName } of worksheets) delete kept[partName];
  const selectedIndices = new Set(selected.map(({ index }) => index));
  let sheetIndex = 0;
  kept[WORKBOOK_PART] = Buffer.from(
    decodeUtf8(parts[WORKBOOK_PART], file).replace(SHEET_ELEMENT, (element) =>
      selectedIndices.has(sheetIndex++) ? element : "",
    ),
  );
  let cellCount = 0;
  const layouts = selected.map(({ partName }) => {
    if (!parts[partName]) throw new Error(`it has no part ${partName}`);
    // Latin-1 maps bytes to characters one to one, so the UTF-8 text between the tags is unchanged.
    const { xml, layout } = normaliseWorksheet(Buffer.from(parts[partName]).toString("latin1"), needsCalculation);
    cellCount += layout.cellCount;
    refuseAbove("workbookCells", cellCount, file);
    kept[partName] = Buffer.from(xml, "latin1");
    return layout;
  });
  return { zip: Buffer.from(zipSync(kept, { level: 0 })), layouts };
}
