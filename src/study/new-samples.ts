import type { DesignColumns } from "../inference/dependence.ts";
import { isConstantWithin } from "../inference/partitions.ts";
import { didYouMean, listSome } from "../io/suggest.ts";
import type { Column } from "../numeric/column.ts";
import { pick, where } from "../numeric/vector.ts";
import type { ColumnProfile } from "../results/input-profile.ts";
import { loadAnatomy } from "./anatomy.ts";
import { auditPeople, getPeople } from "./audit/people.ts";
import { auditSource } from "./audit/sources.ts";
import { Inputs, type StudyFile } from "./inputs.ts";
import { type Outliers, screenColumn, screenSource } from "./profile/screen.ts";
import { writtenStudy } from "./resolved.ts";
import { CATEGORY_NAME } from "./samples/confounds.ts";
import { readFamilyColumns } from "./samples/families.ts";
import { subjectColumn } from "./samples/ids.ts";
import { indexOfLevel, withLevels } from "./samples/levels.ts";
import { withinRange } from "./samples/magnitude.ts";
import { distinctValues, type Rows } from "./samples/rows.ts";
import { readSamples, subjectName } from "./samples/samples.ts";
import { loadSources, type PreparedSource, prepareSource } from "./sources/prepare.ts";
import type { SavedSource, SourceData } from "./sources/types.ts";
import type { LoadedStudy, LoadOptions } from "./types.ts";

const TRAINING_KEYS = [
  "confounds",
  "confound_model",
  "harmonise",
  "cap",
  "scale",
  "select",
  "model",
  "combine",
  "validation",
  "train_on",
  "each",
  "report_by",
  "relate",
  "searchlight",
] as const;

/** A column as a trained model saw it. */
export interface SavedColumn extends Omit<Column, "values"> {
  profile?: ColumnProfile;
  /** Whether the training study harmonised it or split by it, so that new samples may well have new levels. */
  isSite?: boolean;
}

export interface NewSamples extends Omit<LoadedStudy, "plan" | "demographics" | "univariate" | "inputSettings"> {
  subject: Column;
  /** With the model's classes. NaN where it is unknown, and absent if it is known for nobody. */
  target?: Column;
  /** The model's levels keep their indices, and levels that it never saw follow them. */
  columns: Record<string, Column>;
  /** Where there is a target: the columns that its permutations and intervals respect. */
  design: Pick<DesignColumns, "groupBy" | "leftOut" | "strata" | "blockBy">;
  /** In the order in which they were asked for. */
  sources: Omit<SourceData, "facts">[];
  /** By the name of the source or column. Empty where the study allows `other-scale`. */
  outliers: Record<"sources" | "columns", Map<string, Outliers>>;
  imputesConfounds: boolean;
  seed: number;
}

function readAsSaved(inputs: Inputs, rows: Rows, { name, levels }: SavedColumn): Column | undefined {
  const column = inputs.problems.attempt(() =>
    levels ? withLevels(rows.column(name, "categorical"), levels) : withinRange(rows.column(name, "numeric")),
  );
  if (column) inputs.valueAudit.inspect(column);
  return column;
}

function readTarget(inputs: Inputs, rows: Rows, saved: SavedColumn): Column | undefined {
  const { positive } = inputs.study;
  if (positive !== undefined && saved.levels?.length === 2 && indexOfLevel(saved.levels, positive) !== 1) {
    const message = `The model's scores and probabilities are those of "${saved.levels[1]}".`;
    inputs.refuse(["positive"], "conflicting-keys", message, "Remove this key.");
  }
  const name = inputs.study.target ?? saved.name;
  if (!(inputs.study.target ? inputs.hasColumn(rows.table, name, ["target"]) : rows.table.has(name))) return;
  const target = readAsSaved(inputs, rows, { ...saved, name });
  const unknown = target?.levels?.slice(saved.levels?.length) ?? [];
  if (unknown.length) {
    const message = `The model's classes are ${listSome(saved.levels ?? [])}, but "${name}" also has ${listSome(unknown)}.`;
    inputs.refuse(
      ["target"],
      "unknown-level",
      message,
      "Rename them, leave them out with `where`, or list them under `missing_values` to predict without evaluating them.",
    );
  }
  return target && distinctValues(target).length ? target : undefined;
}

/** `savedBlocks` are the columns that split or confined the training study. Those that this table has do so here too. */
function readDesignColumns(
  inputs: Inputs,
  rows: Rows,
  subject: Column,
  target: Column,
  savedBlocks: readonly string[] = [],
): NewSamples["design"] {
  const validation = inputs.study.validation ?? {};
  const read = (name: string): Column[] => [readAsSaved(inputs, rows, { name, levels: [] }) ?? []].flat();
  const readKey = (key: "permute_within" | "block_by"): Column[] => {
    const name = validation[key];
    return name && inputs.hasColumn(rows.table, name, ["validation", key]) ? read(name) : [];
  };
  const groupBy = readFamilyColumns(inputs, rows, subject);
  const blocks = savedBlocks
    .filter((name) => rows.table.has(name) && !groupBy.some((family) => family.name === name))
    .flatMap(read);
  const known = where(rows.length, (sample) => !Number.isNaN(target.values[sample]));
  const hasOneLabel = ({ values }: Column): boolean =>
    isConstantWithin({ values: pick(target.values, known) }, { values: pick(values, known) });
  return {
    groupBy,
    leftOut: blocks.filter(hasOneLabel),
    strata: [...readKey("permute_within"), ...blocks.filter((block) => !hasOneLabel(block))],
    blockBy: validation.block_by === false ? false : readKey("block_by").at(0),
  };
}

/** Compares the new sources and columns with the model's profiles. Mismatches go to `inputs`. */
function screenInputs(
  inputs: Inputs,
  loaded: { sources: SourceData[]; columns: Column[] },
  saved: { sources: readonly SavedSource[]; columns: readonly SavedColumn[] },
): NewSamples["outliers"] {
  const sources = loaded.sources.flatMap((source) => {
    const { profile } = saved.sources.find(({ name }) => name === source.name) as SavedSource;
    return profile ? [[source.name, screenSource(inputs, source, profile)] as const] : [];
  });
  const columns = loaded.columns.flatMap((column) => {
    const { name, levels, profile, isSite } = saved.columns.find((own) => own.name === column.name) as SavedColumn;
    if (!profile) return [];
    return [[name, screenColumn(inputs, column, { profile, levels }, isSite || CATEGORY_NAME.test(name))] as const];
  });
  if (inputs.isAllowed("other-scale")) return { sources: new Map(), columns: new Map() };
  return { sources: new Map(sources), columns: new Map(columns) };
}

/** Loads new samples, with their features laid out exactly as a trained model's were. */
export async function loadNewSamples(
  file: StudyFile,
  saved: readonly SavedSource[],
  needs: { columns: readonly SavedColumn[]; blocks?: readonly string[]; target?: SavedColumn },
  options: LoadOptions,
): Promise<NewSamples> {
  const inputs = new Inputs(file);
  const { study, problems } = inputs;
  const rows = await readSamples(inputs);
  const subject = subjectColumn(rows, subjectName(study));
  const target = needs.target && readTarget(inputs, rows, needs.target);
  const design = target
    ? readDesignColumns(inputs, rows, subject, target, needs.blocks)
    : { groupBy: [], leftOut: [], strata: [] };
  const columns = needs.columns.flatMap((need) => {
    if (rows.table.has(need.name)) return readAsSaved(inputs, rows, need) ?? [];
    const message = `The model needs a column "${need.name}", which ${rows.table.file} lacks.`;
    return inputs.refuse(["samples"], "unknown-column", message, didYouMean(need.name, rows.table.header)) ?? [];
  });

  for (const { name, levels = [] } of columns) {
    const unseen = levels.slice(needs.columns.find((need) => need.name === name)?.levels?.length);
    if (unseen.length)
      inputs.notes.add(
        `The model never saw these values of "${name}", and has no effect of them to remove or use: ${listSome(unseen)}.`,
      );
  }

  const prepared: (PreparedSource | undefined)[] = [];
  for (const one of saved) {
    const { name } = one;
    if (Object.hasOwn(study.sources, name)) {
      prepared.push(
        await prepareSource({ inputs, name, source: study.sources[name], samples: rows, subject, saved: one }).catch(
          problems.absorb,
        ),
      );
    } else {
      const remedy = `This study has ${listSome(Object.keys(study.sources))}. Give each source the name that it had in training.`;
      inputs.refuse(["sources"], "unknown-source", `The model needs a source named "${name}".`, remedy);
    }
  }
  const unused = Object.keys(study.sources).filter((name) => !saved.some((one) => one.name === name));
  if (unused.length) inputs.notes.add(`The model does not use these sources: ${listSome(unused)}.`);
  const isRead = (key: string): boolean =>
    key === "validation" &&
    (study.validation?.permute_within ?? study.validation?.group_by ?? study.validation?.block_by) !== undefined;
  const ignored = TRAINING_KEYS.filter((key) => study[key] !== undefined && !isRead(key));
  if (ignored.length) inputs.notes.add(`Prediction does not read these keys: ${ignored.join(", ")}.`);
  const loaded = await loadSources(inputs, prepared, options);
  if (target) {
    const people = getPeople(subject, design.groupBy);
    auditPeople(inputs, rows, people);
    for (const source of loaded) auditSource(inputs, source, people, { checksScales: false });
  }
  const anatomy = await loadAnatomy(inputs, loaded);
  options.onInputFiles?.(inputs.listFiles());
  // A source that lacks a column has other features than its profile.
  problems.throwIfAny();
  const outliers = screenInputs(inputs, { sources: loaded, columns }, { sources: saved, columns: needs.columns });
  // One extreme target value is the model's error to report, so only a mismatch of the whole column counts.
  if (target && needs.target?.profile) screenColumn(inputs, target, { profile: needs.target.profile }, false);
  problems.throwIfAny();
  return {
    subject,
    target,
    columns: Object.fromEntries(columns.map((column) => [column.name, column])),
    design,
    sources: loaded.map(({ facts: _, ...source }) => source),
    outliers,
    imputesConfounds: study.missing_confounds === "impute",
    seed: study.seed ?? 1,
    resolved: writtenStudy(study),
    tableRows: rows.indices.map((row) => row + 1),
    facts: Object.fromEntries(loaded.map(({ name, facts }) => [name, facts])),
    ...anatomy,
    notes: inputs.allNotes(),
    checksums: inputs.sortedChecksums(),
    tableChecksums: inputs.tableChecksums,
  };
}
