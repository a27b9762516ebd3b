import { stringify } from "yaml";
import { listSome } from "../../io/suggest.ts";
import { isGuessedPositive, needsPositiveClass } from "../samples/target.ts";
import type { StudySource } from "../study.ts";

/** What `init` found. Paths are relative to the study file. */
export interface Draft {
  samples: string;
  subject: string;
  target?: string;
  /** The target's classes, controls first. */
  classes: string[];
  /** The samples table's other columns. */
  columns: string[];
  /** The column to hold out, where there are too few people for folds. */
  leaveOut?: string;
  /** The tables that could not be joined to the samples. */
  unusedFiles: string[];
  sources: [name: string, StudySource][];
}

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: "flow", lineWidth: 0, blockQuote: false }).trim();
const comment = (text: string): string => `# ${text.replace(/[\r\n]+/g, " ")}`;

function targetLines({ target, classes, columns }: Draft): string[] {
  const others = columns.filter((name) => name !== target);
  const choices = others.length ? ` Other columns: ${listSome(others, 12)}.` : "";
  const lines = [comment(`What to predict.${choices}`), `target: ${target === undefined ? "" : inline(target)}`];
  if (target === undefined || classes.length < 2) return lines;
  if (needsPositiveClass(classes))
    return [...lines, comment(`Which code is that of the patients or cases: ${classes.join(" or ")}?`), "positive:"];
  if (classes.length === 2)
    return [
      ...lines,
      comment(
        `The class that sensitivity and probabilities refer to.${isGuessedPositive(classes) ? " This is a guess: confirm it." : ""}`,
      ),
      `positive: ${inline(classes[1])}`,
    ];
  return [
    ...lines,
    comment(`It has ${classes.length} classes: ${listSome(classes)}. To compare two of them:`),
    comment(`where: ${inline({ [target]: classes.slice(0, 2) })}`),
  ];
}

export function draftText(draft: Draft): string {
  const { samples, subject, target, columns, sources, leaveOut } = draft;
  const named = (pattern: RegExp): string[] => columns.filter((name) => name !== target && pattern.test(name));
  const [confounds, [site]] = [named(/^(age|sex|gender)(_.*)?$/i), named(/^(site|scanner)(_.*)?$/i)];
  const lines = [
    comment("Paths are relative to this file. Next: brainfold check study.yaml, then brainfold run study.yaml."),
    "",
    comment("One row for each sample, and the column that says whom it comes from."),
    `samples: ${inline(samples)}`,
    `subject: ${inline(subject)}`,
    "",
    ...targetLines(draft),
    "",
    comment("Each source gets a model of its own. Delete those that you do not want."),
    "sources:",
    ...sources.map(([name, source]) => `  ${inline(name)}: ${inline(source)}`),
    ...draft.unusedFiles.map((file) =>
      comment(`Not used, as it lacks new columns or one row for each of most people: ${file}`),
    ),
    "",
    ...(leaveOut
      ? [comment("There are too few people to hold any out."), `validation: ${inline({ leave_out: leaveOut })}`, ""]
      : []),
    comment("Optional. Every key is explained in docs/study-file.md of the Brainfold package."),
    ...(sources.length > 1 ? [comment("combine: { method: mean }")] : []),
    ...(confounds.length ? [comment(`confounds: ${inline(confounds)}`)] : []),
    ...(site ? [comment(`harmonise: ${inline({ by: site })}`)] : []),
    ...(leaveOut ? [] : [comment("validation: { folds: 5, repeats: 5 }")]),
    comment("permutations: 1000"),
  ];
  return `${lines.join("\n")}\n`;
}
