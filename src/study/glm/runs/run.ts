import { getRelativePath } from "../../../io/paths.ts";
import type { ProblemList } from "../../document/problems.ts";
import type { GlmDocument, GlmSettings } from "../schema.ts";

/** A run, before any of its files is read. */
export interface ListedRun {
  subject: string;
  session?: string;
  run: string;
  bold: string;
  events: string;
  confounds?: string;
  mask?: string;
  /** JSON files, from the most general to the most particular. */
  sidecars: string[];
  /** Those of the run before fMRIPrep. */
  rawSidecars: string[];
  /** The user's own columns. */
  columns: Map<string, string>;
}

export interface Findings {
  problems: ProblemList;
  note(text: string): void;
}

/** A `note` that names `file` relative to the glm file, so that the outputs do not depend on where they were made. */
export const createFileNote =
  ({ folder }: GlmDocument, file: string, note: Findings["note"]): Findings["note"] =>
  (text) =>
    note(text.replace(file, () => getRelativePath(folder, file)));

export const subjectColumn = ({ subject = "participant_id" }: GlmSettings): string => subject;

/** The clause of a remedy that says how to leave out `target`, such as "the run". */
export const getExclusionRemedy = ({ bids, samples }: GlmSettings, target: string): string =>
  bids ? `list ${target} under bids.exclude` : `remove ${target} from ${samples}`;

export const describeRun = ({ subject, session, run }: ListedRun): string =>
  `${subject}${session === undefined ? "" : ` (${session})`} run ${run}`;
