import type { Timing } from "../../fmri/design.ts";
import { countSignalVoxels, createSpikeRegressors, findEmptyVolumes } from "../../fmri/empty-volumes.ts";
import { type MotionSummary, summariseMotion } from "../../fmri/motion.ts";
import { voxelCount } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import { readImage, readImageHeader } from "../../io/nifti/read.ts";
import { getRelativePath } from "../../io/paths.ts";
import { didYouMean, listSome } from "../../io/suggest.ts";
import { asList } from "../document/fields.ts";
import { readMask } from "../images/masks.ts";
import { getLevelIdentity, levelKey } from "../samples/levels.ts";
import { type Confounds, readConfounds } from "./confounds.ts";
import { checkModulation, mergeDuplicateEvents } from "./event-amplitudes.ts";
import { type ListedEvent, readEvents } from "./events.ts";
import { listRuns } from "./runs/list.ts";
import { createFileNote, describeRun, type Findings, type ListedRun } from "./runs/run.ts";
import type { GlmDocument } from "./schema.ts";
import { timingOf } from "./timing.ts";

/** A run with everything read but its volumes. */
export interface LoadedRun extends ListedRun {
  grid: Grid;
  /** At most so many are fitted. */
  voxels: number;
  timing: Timing;
  taskEvents: ListedEvent[];
  nuisance: Confounds;
  /** The empty volumes that `empty_volumes: censor` removes from the fit. */
  censored: Int32Array;
  motion?: MotionSummary;
  /** For moving too much. */
  leftOut: boolean;
}

/** The design depends on these, so censoring costs one more pass over the image. */
async function readEmptyVolumes(bold: string): Promise<Int32Array> {
  const counts: number[] = [];
  for await (const volume of (await readImage(bold)).volumes()) counts.push(countSignalVoxels(volume));
  return findEmptyVolumes(counts);
}

async function loadRun(
  document: GlmDocument,
  run: ListedRun,
  { problems, note }: Findings,
): Promise<LoadedRun | undefined> {
  const settings = document.value;
  const header = await readImageHeader(run.bold);
  const placed = run.mask ? await readMask(run.mask, header.grid).catch(problems.absorb) : undefined;
  const noteOn = (file: string): Findings["note"] => createFileNote(document, file, note);
  if (run.mask && placed?.resampled)
    noteOn(run.mask)(`${run.mask} is on another grid, and was resampled by nearest neighbour.`);
  const timing = await timingOf(document, run, header);
  const taskEvents = await readEvents(run.events, settings, timing, noteOn(run.events)).catch(problems.absorb);
  const nuisance: Confounds = run.confounds
    ? await readConfounds(run.confounds, settings, timing.scans, noteOn(run.confounds))
    : { regressors: [] };
  const censored = settings.empty_volumes === "censor" ? await readEmptyVolumes(run.bold) : new Int32Array();
  nuisance.regressors.push(...createSpikeRegressors(censored, timing.scans));
  if (censored.length > 0)
    note(`Empty volumes are censored in ${describeRun(run)}: ${listSome(Array.from(censored, (scan) => scan + 1))}.`);
  const motion = nuisance.motion && summariseMotion(nuisance.motion);
  const leftOut = (motion?.meanFd ?? 0) > (settings.max_mean_fd ?? Number.POSITIVE_INFINITY);
  const voxels = placed?.mask.voxels.length ?? voxelCount(header.grid);
  return taskEvents && { ...run, grid: header.grid, voxels, timing, taskEvents, nuisance, censored, motion, leftOut };
}

/** Spellings that differ only in case or spacing are one condition, and the baseline is not modelled. */
function settleConditions({ value, at }: GlmDocument, runs: LoadedRun[], { problems, note }: Findings): void {
  const spellings = new Map<string, string>();
  for (const event of runs.flatMap(({ taskEvents }) => taskEvents)) {
    const first = spellings.get(levelKey(event.condition)) ?? event.condition;
    if (getLevelIdentity(first) !== getLevelIdentity(event.condition)) {
      const message = `The conditions "${first}" and "${event.condition}" may be one condition or two.`;
      const remedy = "In the events tables, spell them alike or give them clearly different names.";
      problems.add({ ...at("events"), code: "similar-levels", message, remedy });
    } else if (first !== event.condition) note(`"${event.condition}" is taken to be the condition "${first}".`);
    event.condition = first;
    spellings.set(levelKey(first), first);
  }
  const baseline = asList(value.baseline);
  for (const name of baseline.filter((name) => !spellings.has(levelKey(name)))) {
    const remedy = didYouMean(name, spellings.values());
    problems.add({
      ...at("baseline"),
      code: "unknown-condition",
      message: `No event is of the condition "${name}".`,
      remedy,
    });
  }
  const unmodelled = new Set(baseline.map(levelKey));
  for (const run of runs)
    run.taskEvents = run.taskEvents.filter(({ condition }) => !unmodelled.has(levelKey(condition)));
}

function reviewMotion({ value, at, folder }: GlmDocument, runs: LoadedRun[], { problems, note }: Findings): void {
  const unknown = runs.find(({ confounds, motion }) => confounds && !motion);
  if (unknown?.confounds) {
    const message = `${getRelativePath(folder, unknown.confounds)} does not say which of its columns are translations and which rotations, or in what unit`;
    const remedy =
      "Name them trans_x to rot_z or, in a file without a header, set motion_order to spm, fsl, afni or hcp. If the order is right, set rotation_unit.";
    const needing = (["max_mean_fd", "repair_volumes"] as const).filter((key) => value[key]);
    for (const key of needing) problems.add({ ...at(key), code: "unknown-motion", message: `${message}.`, remedy });
    if (needing.length === 0) note(`${message}, so mean_fd is n/a. ${remedy}`);
  }
  const named = (test: (run: LoadedRun) => unknown): string => listSome(runs.filter(test).map(describeRun));
  const [flagged, leftOut] = [named(({ motion }) => motion?.flagged), named((run) => run.leftOut)];
  if (flagged) note(`The head moves more than 1 mm or 1° between volumes in ${flagged}.`);
  if (leftOut) note(`Left out for a mean framewise displacement above ${value.max_mean_fd} mm: ${leftOut}.`);
  if (runs.every((run) => run.leftOut)) {
    problems.add({ ...at("max_mean_fd"), code: "no-runs", message: "Every run moves more than this." });
  }
}

/** A wildcard may match nothing in one run, as `motion_outlier*` does, but not in all. */
function checkWildcards({ value, at }: GlmDocument, runs: LoadedRun[], { problems }: Findings): void {
  for (const pattern of asList(value.confound_columns)) {
    if (runs.some(({ nuisance }) => !nuisance.unmatched?.includes(pattern))) continue;
    problems.add({
      ...at("confound_columns"),
      code: "unknown-column",
      message: `No confound of any run matches "${pattern}".`,
    });
  }
}

export async function loadRuns(document: GlmDocument, findings: Findings): Promise<LoadedRun[]> {
  const { problems } = findings;
  const runs: LoadedRun[] = [];
  for (const listed of (await listRuns(document, findings).catch(problems.absorb)) ?? []) {
    const run = await loadRun(document, listed, findings).catch(problems.absorb);
    if (run) runs.push(run);
  }
  problems.throwIfAny();
  for (const review of [settleConditions, checkModulation, mergeDuplicateEvents, reviewMotion, checkWildcards])
    review(document, runs, findings);
  problems.throwIfAny();
  return runs;
}
