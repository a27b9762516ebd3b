/** The colour lookup tables whose layout identifies the program that wrote them. */
import type { Label } from "./atlas-labels.ts";

/** Takes the file's lines, with their text as `name`. Undefined unless every line fits the format. */
type Parser = (lines: Label[]) => Label[] | undefined;

function matchLines(lines: Label[], pattern: RegExp): (Label & { abbreviation?: string })[] | undefined {
  const labels = lines.flatMap(({ name: text, line }) => {
    const { number, name, abbreviation } = pattern.exec(text)?.groups ?? {};
    return name ? [{ number: Number(number), name, abbreviation, line }] : [];
  });
  return labels.length === lines.length ? labels : undefined;
}

/** The AAL of SPM's toolbox: an abbreviation, a name and then the number. */
const parseAal: Parser = (lines) => matchLines(lines, /^[A-Za-z]\w*\t(?<name>[^\t]+)\t(?<number>\d+)$/);

/** FSLeyes: the number, red, green and blue from 0 to 1, and then the name. */
const parseFsleyes: Parser = (lines) =>
  matchLines(lines, /^(?<number>\d+)(?:\s+(?:[01](?:\.\d*)?|\.\d+)(?:e-\d+)?){3}\s+(?![\d.\s]+")(?<name>\S.*)$/);

/** Connectome Workbench: the name on one line, and the number, red, green, blue and alpha on the next. */
const parseWorkbench: Parser = (lines) => {
  const keyLines = lines.filter((_, index) => index % 2 === 1);
  if (2 * keyLines.length !== lines.length || !keyLines.every(({ name }) => /^\d+(\s+\d+){4}$/.test(name))) return;
  return keyLines.map(({ name, line }, index) => ({
    number: Number.parseInt(name, 10),
    name: lines[2 * index].name,
    line,
  }));
};

/** MRtrix: the number, an abbreviation, the name, and red, green, blue and alpha. */
const parseMrtrix: Parser = (lines) => {
  const labels = matchLines(lines, /^(?<number>\d+)\s+(?<abbreviation>\S+)\s+(?<name>\S*[^\s\d]\S*)(?:\s+\d+){4}$/);
  // Several structures may make up one node, which takes the name of the first.
  const nodes = [...Map.groupBy(labels ?? [], ({ number }) => number).values()].map(([first]) => first);
  // In "1 Left Thalamus" or "1 Thalamus left", neither word identifies the region alone.
  const [abbreviations, names] = [nodes.map(({ abbreviation }) => abbreviation), nodes.map(({ name }) => name)];
  const areDistinct = [abbreviations, names].every((words) => new Set(words).size === nodes.length);
  return areDistinct && abbreviations.join("").length < names.join("").length ? nodes : undefined;
};

export function parseLookupTable(lines: Label[]): Label[] | undefined {
  return parseAal(lines) ?? parseFsleyes(lines) ?? parseWorkbench(lines) ?? parseMrtrix(lines);
}
