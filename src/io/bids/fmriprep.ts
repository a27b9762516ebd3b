import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupIndices } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { acquisitionOf, type BidsQuery, chooseSeries, VERSIONS } from "./choose.ts";
import { Inheritance } from "./inheritance.ts";
import { describes, type Entities } from "./names.ts";
import { type FmriprepFile, listOutputs } from "./outputs.ts";

export interface BidsRun {
  subject: string;
  session?: string;
  /** The run's index, with any other entity that tells runs apart: `2`, or `dir-AP_run-2`. */
  run: string;
  bold: string;
  events?: string;
  confounds?: string;
  mask?: string;
  sidecars: string[];
  rawSidecars: string[];
}

const NOT_OF_THE_RUN = ["sub", "ses", "task", "run", ...VERSIONS];

/** fMRIPrep drops these two entities, which the raw files and some of its own still have. */
const asAcquired = (entities: Entities): Entities => new Map([["echo", "1"], ["part", "mag"], ...entities]);

function runLabeller(series: FmriprepFile[]): (entities: Entities) => string {
  const telling = [...new Set(series.flatMap(({ entities }) => [...entities.keys()]))].filter(
    (key) => !NOT_OF_THE_RUN.includes(key) && new Set(series.map(({ entities }) => entities.get(key))).size > 1,
  );
  return (entities) =>
    [...telling, "run"]
      .flatMap((key) => (entities.has(key) ? `${key}-${entities.get(key)}` : []))
      .join("_")
      .replace(/^run-/, "") || "1";
}

/** fMRIPrep 26 labels a run's own space `run` in the name of its mask, but not in that of its series. */
const withoutRunSpace = (entities: Entities): Entities =>
  new Map([...entities].filter(([key, label]) => key !== "space" || label !== "run"));

/** Before version 21, fMRIPrep wrote into a subdirectory of its own name. Outputs in `derivatives` itself come first. */
function findOutputRoot(derivatives: string): string {
  const nested = join(derivatives, "fmriprep");
  return existsSync(nested) && listOutputs(derivatives).length === 0 ? nested : derivatives;
}

/** The runs that fMRIPrep has preprocessed, and the names of those that it has not finished. */
export function findRuns(query: BidsQuery): { runs: BidsRun[]; lacking: string[] } {
  const root = findOutputRoot(query.derivatives);
  const files = listOutputs(root);
  const { series, lacking } = chooseSeries(files, query);
  if (series.length === 0) {
    throw new InputError({
      code: "bids-no-runs",
      file: root,
      key: "bids.derivatives",
      message: `No file here is named like sub-*/func/*_task-${query.task ?? "*"}*_desc-preproc_bold.nii.gz.`,
      remedy:
        "Name the output folder of fMRIPrep, run at --level full, or list the runs with samples, bold and events.",
    });
  }
  const byAcquisition = groupIndices(files.length, (i) => acquisitionOf(files[i]));
  const [labelOf, inheritance] = [runLabeller(series), new Inheritance()];

  function runOf(bold: FmriprepFile): BidsRun {
    const { folder, entities } = bold;
    const acquired = asAcquired(entities);
    /** Confounds and masks are never inherited: those of another run would fit, and be wrong. */
    function own(kind: FmriprepFile["kind"], same: string[]): string | undefined {
      const file = (byAcquisition.get(acquisitionOf(bold)) ?? [])
        .map((i) => files[i])
        .findLast((file) => {
          const [candidate, series] = [file.entities, entities].map(withoutRunSpace);
          const isSameVersion = same.every((key) => candidate.get(key) === series.get(key));
          return file.kind === kind && describes(candidate, acquired) && isSameVersion;
        });
      return file && join(root, file.folder, file.name);
    }
    return {
      subject: `sub-${entities.get("sub")}`,
      session: entities.has("ses") ? `ses-${entities.get("ses")}` : undefined,
      run: labelOf(entities),
      bold: join(root, folder, bold.name),
      events: inheritance.applicable(query.root, folder, acquired, "events.tsv").at(-1),
      confounds: own("confounds", ["rec"]),
      mask: own("mask", ["rec", "space", "cohort", "res"]),
      sidecars: inheritance.applicable(root, folder, new Map([...entities, ["desc", "preproc"]]), "bold.json"),
      rawSidecars: inheritance.applicable(query.root, folder, acquired, "bold.json"),
    };
  }
  return { runs: series.map(runOf), lacking };
}
