/** Of all that fMRIPrep has written, the one series of each run that the user means. */
import { InputError } from "../../problems.ts";
import { listSome } from "../suggest.ts";
import { describes, parseName, spell, withoutZeros } from "./names.ts";
import type { FmriprepFile } from "./outputs.ts";

type Choice = "task" | "acq" | "rec" | "echo" | "space" | "cohort" | "res";

export interface BidsQuery extends Partial<Record<Choice, string>> {
  root: string;
  derivatives: string;
  /** Such as `sub-03` or `sub-05_run-2`. */
  exclude?: string[];
}

/** Files that differ only in these come from one acquisition. As two runs, they would count the same data twice. */
export const VERSIONS = ["rec", "echo", "part", "space", "cohort", "res"];
/** What stands for a file without the entity, such as a run in its own space. */
const NONE = "none";

export const acquisitionOf = ({ entities }: FmriprepFile): string => spell(entities, VERSIONS);

type Distinct = (files: FmriprepFile[], entity: Choice) => boolean;
const labelOf = ({ entities }: FmriprepFile, entity: Choice): string => entities.get(entity) ?? NONE;
const anyDiffer: Distinct = (files, entity) => new Set(files.map((file) => labelOf(file, entity))).size > 1;
const anyTwins: Distinct = (files, entity) =>
  anyDiffer(files, entity) && new Set(files.map(({ entities }) => spell(entities, [entity]))).size < files.length;

/** The files with the label that the query states. Without one, all of them, unless the user has to choose. */
function narrow(files: FmriprepFile[], query: BidsQuery, entity: Choice, needsChoice?: Distinct): FmriprepFile[] {
  const wanted = query[entity]?.replace(`${entity}-`, "");
  if (files.length === 0 || (wanted === undefined && !needsChoice?.(files, entity))) return files;
  // YAML reads the label 02 as the number 2.
  const kept = files.filter((file) => wanted && withoutZeros(labelOf(file, entity)) === withoutZeros(wanted));
  if (kept.length > 0) return kept;
  throw new InputError({
    code: "bids-choice",
    file: query.derivatives,
    key: `bids.${entity}`,
    message: wanted === undefined ? `The runs differ in their ${entity}.` : `No run has the ${entity} "${wanted}".`,
    remedy: `Set bids.${entity} to one of: ${listSome([...new Set(files.map((file) => labelOf(file, entity)))], 20)}.`,
  });
}

function without(files: FmriprepFile[], { exclude = [], derivatives }: BidsQuery): FmriprepFile[] {
  const refuse = (message: string): never => {
    const remedy = "Write parts of the files' names, such as sub-03 or sub-05_run-2.";
    throw new InputError({ code: "bids-exclude", file: derivatives, key: "bids.exclude", message, remedy });
  };
  const excluded = exclude.flatMap((text) => {
    const named = parseName(`${text}_bold.nii`)?.entities;
    const own = files.filter(({ entities }) => named && describes(named, entities));
    return own.length > 0 ? own : refuse(`No run matches "${text}".`);
  });
  const gone = new Set(excluded.map(acquisitionOf));
  const kept = files.filter((file) => !gone.has(acquisitionOf(file)));
  return kept.length > 0 || gone.size === 0 ? kept : refuse("This leaves no run.");
}

/** `lacking` names the runs that fMRIPrep began, but that have no series of the kind asked for. */
export function chooseSeries(all: FmriprepFile[], query: BidsQuery): { series: FmriprepFile[]; lacking: string[] } {
  const files = narrow(narrow(without(all, query), query, "task", anyDiffer), query, "acq");
  let series = files.filter(({ kind }) => kind === "bold");
  // A multi-echo run's combined series has no echo in its name.
  const combined = new Set(series.filter(({ entities }) => !entities.has("echo")).map(acquisitionOf));
  if (query.echo === undefined)
    series = series.filter((file) => !file.entities.has("echo") || !combined.has(acquisitionOf(file)));
  for (const entity of ["space", "res"] as const) series = narrow(series, query, entity, anyDiffer);
  for (const entity of ["cohort", "rec", "echo"] as const) series = narrow(series, query, entity, anyTwins);
  const present = new Set(series.map(acquisitionOf));
  return { series, lacking: [...new Set(files.map(acquisitionOf))].filter((name) => !present.has(name)) };
}
