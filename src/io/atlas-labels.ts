import { extname } from "node:path";
import type { XmlElement } from "@rgrove/parse-xml";
import { InputError } from "../problems.ts";
import { parseLookupTable } from "./atlas-lookup-tables.ts";
import { isMissing } from "./table/cells.ts";
import { readTable } from "./table/read.ts";
import { readBytes, readText } from "./text.ts";

export interface Label {
  /** Absent in a plain list of names. */
  number?: number;
  name: string;
  line?: number;
}

const MOST_MIB = 16;
/** So many may stand above a table's header. */
const TITLE_LINES = 3;

/** Headers in order of preference, as BIDS, nilearn and the atlases' own tables spell them. */
const NUMBER_HEADERS = ["index", "id", "roiid", "labelid", "roilabel", "number", "value", "roi", "label"];
const NAME_HEADERS = ["name", "roiname", "labelname", "regionname", "region", "structure", "label"];

function headerColumns(header: readonly string[]): [number: string, name: string] | undefined {
  const find = (spellings: string[], taken?: string): string | undefined =>
    spellings
      .flatMap((spelling) => header.filter((cell) => cell.toLowerCase().replace(/[^a-z]/g, "") === spelling))
      .find((cell) => cell !== taken);
  const number = find(NUMBER_HEADERS);
  const name = find(NAME_HEADERS, number);
  return number && name ? [number, name] : undefined;
}

async function fromTable(file: string, checksums?: Record<string, string>): Promise<Label[]> {
  const table = await readTable(file, { checksums });
  const columns = headerColumns(table.header);
  if (!columns) {
    const remedy = "Name the columns of region numbers and names `index` and `name`.";
    throw new InputError({ code: "atlas-labels", file, message: "The table has no list of regions.", remedy });
  }
  const numbers = table.numbers(columns[0]);
  const names = table.text(columns[1]);
  // Some tables give both halves of a structure one name, and the side in a column of its own.
  const sideColumn = table.header.find((name) => /^hemi(sphere)?$/i.test(name));
  const sides = sideColumn && new Set(names).size < names.length ? table.text(sideColumn) : [];
  return names.map((name, row) => ({
    number: numbers[row],
    name: name && !isMissing(sides[row] ?? "") ? `${name} (${sides[row]})` : name,
    line: table.line(row),
  }));
}

/** FSL's `<label index="0">Name</label>`, or AAL's `<label><index>1</index><name>Name</name></label>`. */
async function fromXml(file: string, checksums?: Record<string, string>): Promise<Label[]> {
  const bytes = await readBytes(file, MOST_MIB, checksums);
  const { parseXml } = await import("@rgrove/parse-xml");
  const named = (name: string, parent: Pick<XmlElement, "children">): XmlElement[] =>
    parent.children
      .filter((node): node is XmlElement => node.type === "element")
      .flatMap((child) => (child.name === name ? [child] : named(name, child)));
  try {
    const encoding = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1];
    const root = parseXml(new TextDecoder(encoding, { fatal: true }).decode(bytes)).root as XmlElement;
    // In a probabilistic or statistic atlas of FSL's, the index counts volumes from 0, and the summary image holds index + 1.
    const shift = /^(probab|statistic)/i.test(named("type", root)[0]?.text.trim() ?? "") ? 1 : 0;
    return named("label", root).map((label) =>
      "index" in label.attributes
        ? { number: Number(label.attributes.index) + shift, name: label.text.trim() }
        : { number: Number(named("index", label)[0]?.text), name: named("name", label)[0]?.text.trim() ?? "" },
    );
  } catch (error) {
    throw new InputError({ code: "atlas-labels", file, message: (error as Error).message.split("\n")[0] });
  }
}

/** `number name`, followed by MRIcron's code or FreeSurfer's colour; ITK-SNAP puts the name last, in quotes. */
function fromNumberedLines(lines: Label[]): Label[] {
  const fields = lines.map(({ name }) => name.match(/[^\s,;]+[\s,;]*/g)?.slice(1) ?? []);
  const isNumber = (field: string): boolean => /^[\d.]+[\s,;]*$/.test(field);
  const trailing = fields.reduce(
    (fewest, own) =>
      Math.min(
        fewest,
        own.length -
          1 -
          Math.max(
            0,
            own.findLastIndex((field) => !isNumber(field)),
          ),
      ),
    Infinity,
  );
  const namesWithout = (count: number): string[] =>
    fields.map((own) =>
      own
        .slice(0, own.length - count)
        .join("")
        .replace(/[\s,;]+$/, ""),
    );
  // A lone number that tells the names apart, as in "Area 17", belongs to them.
  const telling = trailing === 1 && new Set(namesWithout(1)).size < lines.length;
  const names = namesWithout(telling ? 0 : trailing);
  return lines.map(({ name: text, line }, i) => ({
    number: Number.parseInt(text, 10),
    name: /"(.*)"/.exec(text)?.[1] ?? names[i],
    line,
  }));
}

/** The labels of an atlas, from a table with a header, XML, numbered lines or a plain list of names. */
export async function readLabels(file: string, checksums?: Record<string, string>): Promise<Label[]> {
  if (extname(file).toLowerCase() === ".xlsx") return fromTable(file, checksums);
  if (extname(file).toLowerCase() === ".xml") return fromXml(file, checksums);
  const text = await readText(file, MOST_MIB, checksums);
  const lines = text
    .split(/\r\n|\r|\n/)
    .map((line, i) => ({ name: line.trim(), line: i + 1 }))
    .filter(({ name }) => /[^\s,;]/.test(name) && !name.startsWith("#"));
  const isHeader = ({ name }: Label): unknown =>
    headerColumns(name.split(/[\t,;]/)) ?? headerColumns(name.split(/\s+/));
  if (lines.slice(0, TITLE_LINES + 1).some(isHeader)) return fromTable(file, checksums);
  const lookupTable = parseLookupTable(lines);
  if (lookupTable) return lookupTable;
  const unnumbered = lines.filter(({ name }) => !/^\d+[\s,;]+[^\s,;]/.test(name));
  if (unnumbered.length === 0) return fromNumberedLines(lines);
  if (2 * unnumbered.length > lines.length) return lines;
  throw new InputError({
    code: "atlas-labels",
    file,
    line: unnumbered[0].line,
    message: "Unlike the others, this line is not a region's number followed by its name.",
    remedy: "Start a comment with #, or name the columns `index` and `name`.",
  });
}
