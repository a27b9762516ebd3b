/** Keys that contradict each other, or that nothing would read. These rules need no data. */
import { didYouMean, listSome } from "../../io/suggest.ts";
import { asList } from "../document/fields.ts";
import type { Inputs } from "../inputs.ts";
import { listAdjustedColumns } from "../samples/confounds.ts";
import type { StudySource } from "../study.ts";
import { combineOf, combinesKernels, hasImages, stepsOf } from "./shorthands.ts";

const SAFE_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.+-]{0,59}$/u;
const MOST_SOURCES = 1000;

/** For each key that gives a source its features, the other keys that it reads. */
const KINDS = {
  images: ["mask", "smooth", "resample", "missing", "samples"],
  volumes: ["mask", "smooth", "resample", "samples"],
  matrix: ["columns", "samples"],
  table: ["columns", "exclude"],
  columns: ["exclude", "samples"],
} satisfies Record<string, (keyof StudySource)[]>;

const KIND_NAMES = Object.keys(KINDS) as (keyof typeof KINDS)[];

function checkSource(inputs: Inputs, name: string, source: StudySource): void {
  const at = ["sources", name];
  const kind = KIND_NAMES.find((key) => source[key] !== undefined);
  if (!kind) {
    inputs.refuse(at, "missing-key", "A source needs `images`, `table` or `columns`.");
    return;
  }
  const reads: string[] = [kind, ...KINDS[kind]];
  for (const key of new Set([...KIND_NAMES, ...Object.values(KINDS).flat()])) {
    if (source[key] === undefined || reads.includes(key)) continue;
    const remedy = key in KINDS ? "Give each its own source, and join them with `combine`." : "Remove it.";
    inputs.refuse([...at, key], "unused-key", `A source with \`${kind}\` does not read \`${key}\`.`, remedy);
  }
  const needs = {
    subject: source.samples ?? source.table,
    where: source.samples ?? source.table,
    test_on: source.samples,
  };
  for (const [key, table] of Object.entries(needs)) {
    if (table !== undefined || source[key as keyof StudySource] === undefined) continue;
    inputs.refuse(
      [...at, key],
      "unused-key",
      `\`${key}\` refers to a source's own \`samples\`, and this one has none.`,
      "Remove it.",
    );
  }
}

function checkCombine(inputs: Inputs): void {
  const { study } = inputs;
  const combine = combineOf(study);
  if (!combine) return;
  const { method, sources, columns, protocol } = combine;
  const known = Object.keys(study.sources);
  for (const name of sources.filter((name) => !known.includes(name))) {
    const remedy = didYouMean(name, known) ?? `The sources are ${listSome(known)}.`;
    inputs.refuse(["combine", "sources"], "unknown-source", `There is no source "${name}".`, remedy);
  }
  if (sources.length + columns.length < 2)
    inputs.refuse(["combine"], "unused-key", "There is only one source to combine.", "Remove this key.");
  if (columns.length && method !== "tree" && method !== "logistic") {
    inputs.refuse(
      ["combine", "columns"],
      "unused-key",
      `\`${method}\` takes no plain columns.`,
      "Make them a source, or combine by `tree` or `logistic`.",
    );
  }
  if (protocol === "published" && method !== "tree") {
    inputs.refuse(["combine", "protocol"], "unused-key", "The published protocol is for `method: tree`.");
  }
  if (!combinesKernels(study)) return;
  for (const name of sources.filter((name) => known.includes(name))) {
    const { samples, select = study.select } = study.sources[name];
    if (!samples && !stepsOf({ select }).length) continue;
    const message = `\`${method}\` adds up the kernels of whole sources, so "${name}" cannot have \`${samples ? "samples" : "select"}\`.`;
    inputs.refuse(["combine", "method"], "conflicting-keys", message, "Combine by `tree`, `mean` or `logistic`.");
  }
}

export function checkKeys(inputs: Inputs): void {
  const { study } = inputs;
  const sources = Object.entries(study.sources);
  // A source that was refused is gone from the study by now.
  if ((!sources.length && !inputs.problems.count) || sources.length > MOST_SOURCES)
    inputs.refuse(["sources"], "bad-value", `A study needs 1 to ${MOST_SOURCES} sources.`);
  const taken = new Set(["combined"]);
  for (const [name, source] of sources) {
    if (!SAFE_NAME.test(name)) {
      const remedy = "Use up to 60 letters, digits and _ . + -, and start with a letter or digit.";
      inputs.refuse(["sources", name], "bad-name", "A source's name becomes part of file names.", remedy);
    } else if (taken.has(name.toLowerCase())) {
      inputs.refuse(
        ["sources", name],
        "bad-name",
        `Another model is named "${name.toLowerCase()}".`,
        "Rename this source.",
      );
    }
    taken.add(name.toLowerCase());
    checkSource(inputs, name, source);
  }
  checkCombine(inputs);

  for (const key of ["confounds", "confound_model", "harmonise", "cap", "scale", "select", "model"] as const) {
    const servesCombiner = key === "model" && combinesKernels(study);
    if (
      study[key] === undefined ||
      servesCombiner ||
      !sources.length ||
      sources.some(([, source]) => source[key] === undefined)
    )
      continue;
    inputs.refuse([key], "unused-key", `Every source has its own \`${key}\`, which replaces this one.`, "Remove it.");
  }
  const adjusted = listAdjustedColumns(study);
  if (study.confound_model !== undefined && !adjusted.length)
    inputs.refuse(["confound_model"], "unused-key", "`confound_model` needs `confounds`.", "Remove it.");
  for (const name of asList(study.continuous).filter((name) => !adjusted.includes(name))) {
    const remedy = didYouMean(name, adjusted) ?? "Remove it here.";
    inputs.refuse(["continuous"], "unused-key", `"${name}" is not among the \`confounds\`.`, remedy);
  }
  for (const key of ["atlas", "background", "searchlight"] as const) {
    if (study[key] === undefined || sources.some(([, source]) => hasImages(source))) continue;
    inputs.refuse([key], "unused-key", `\`${key}\` needs a source with images.`, "Remove it.");
  }
  for (const [splitting, ...key] of [
    [study.validation, "validation"],
    [study.validation?.inner, "validation", "inner"],
  ] as const) {
    if (splitting?.leave_out === undefined || (splitting.folds ?? splitting.repeats) === undefined) continue;
    inputs.refuse(
      [...key],
      "conflicting-keys",
      "`leave_out` makes its own folds, once.",
      "Give either `leave_out`, or `folds` and `repeats`.",
    );
  }
}
