/** Writes docs/study-file.md from the schema. */
import { learners } from "../../models/learners.ts";
import { selectors } from "../../pipeline/select/selectors.ts";
import { type JsonSchema, studyJsonSchema } from "./json-schema.ts";

const INTRODUCTION = `<!-- Generated from src/study/schema. To update it: npx vitest run src/study/schema --update -->

# The study file

A study file is YAML (or JSON). Paths are relative to it. Only \`samples\`, \`target\` and \`sources\` are required, and
\`brainfold init\` writes a first one.

\`\`\`yaml
samples: participants.tsv
target: group
sources:
  grey: { images: "vbm/{participant_id}_gm.nii.gz", mask: mask.nii.gz }
  cortex: { table: freesurfer.csv, columns: ["*_thickness"] }
\`\`\`

- An unknown key is an error, and so is one that nothing would read, such as \`gamma\` with a linear kernel.
- One value may stand for a list of one. A list where a number belongs is tuned by inner cross-validation.
- \`confounds\`, \`harmonise\`, \`cap\`, \`scale\`, \`select\` and \`model\` may also stand inside a source, and then replace the study's.
- For completion in an editor, start the file with
  \`# yaml-language-server: $schema=node_modules/brainfold/dist/study.schema.json\`.
- [Tables](tables.md) says how tables are read and joined.`;

const TYPE_NAMES: Record<string, string> = { string: "text", integer: "whole number", object: "keys" };
const code = (word: unknown): string => `\`${word}\``;

/** Every form that a value may take, with lists opened. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  const inner = (schema.anyOf ?? (schema.items ? [schema.items] : [])) as JsonSchema[];
  return [...inner.flatMap(formsOf), ...(schema.anyOf ? [] : [schema])];
}

function describeForm({ type, enum: words, const: word, pattern }: JsonSchema): string[] {
  if (words || word !== undefined) return (words ?? [word]).map(code);
  if (pattern) return ["percentage"];
  return [type ?? []]
    .flat()
    .flatMap((name) =>
      name === "boolean" ? ["`true`", "`false`"] : name === "array" ? "list" : (TYPE_NAMES[name] ?? name),
    );
}

function tableOf(header: string[], rows: string[][]): string {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((cells) => cells[column].length)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** A section for these keys, then one for each key that has keys of its own. */
function sections(title: string, schema: JsonSchema, shown: Set<string>): string[] {
  const keys = (Object.entries(schema.properties ?? {}) as [string, JsonSchema][]).filter(
    ([, key]) => !shown.has(JSON.stringify(key)),
  );
  if (!keys.length) return [];
  for (const [, key] of keys) shown.add(JSON.stringify(key));
  const rows = keys.map(([name, key]) => [
    code(name) + (schema.required?.includes(name) ? " (required)" : ""),
    [...new Set(formsOf(key).flatMap(describeForm))].join(", "),
    key.description ?? "",
  ]);
  const nested = keys.flatMap(([name, key]) => {
    const inner = formsOf(key)
      .map((form) => (form.additionalProperties || form) as JsonSchema)
      .find((form) => form.properties);
    return inner ? sections(name === "sources" ? "A source" : code(name), inner, shown) : [];
  });
  return [`## ${title}`, tableOf(["Key", "Values", "Meaning"], rows), ...nested];
}

export function studyReference(): string {
  const models = Object.entries(learners).map(([type, { task, parameters }]) => [
    code(type),
    task,
    parameters.map(code).join(", "),
  ]);
  const methods = Object.entries(selectors).map(([method, { tasks, keys }]) => [
    code(method),
    tasks.join(", "),
    keys.map(code).join(", "),
  ]);
  const parts = [
    INTRODUCTION,
    ...sections("The study", studyJsonSchema(), new Set()),
    "## What each model reads",
    tableOf(["Type", "Task", "Keys"], models),
    "## What each selection method reads",
    tableOf(["Method", "Tasks", "Keys"], methods),
  ];
  return `${parts.join("\n\n")}\n`;
}
