import type { Mask } from "../../image/types.ts";
import { createStore, type FeatureStore, narrowStore, openFeatures, writeRow } from "../../io/feature-store.ts";
import { pickIndices, sum, where } from "../../numeric/vector.ts";
import { InputError, type Problem } from "../../problems.ts";
import { inlineRunner, type Runner } from "../../work.ts";
import type { LoadOptions } from "../types.ts";
import { type Batch, batchesOf } from "./batches.ts";
import {
  duplicateProblems,
  gapFindings,
  gapsByRow,
  listPeaks,
  lossSentences,
  merged,
  type Outcome,
  readingSentences,
  voxelsLostTo,
} from "./findings.ts";
import { keepInPlace, type PartPlan, type Reading, readImagesJob } from "./job.ts";
import { attempt, type Survey, storedVoxels, surveyPart } from "./survey.ts";
import type { ImageRequest, ImageSource } from "./types.ts";

function throwIfAny({ key }: ImageRequest, problems: Problem[]): void {
  if (problems.length > 0) throw new InputError(merged(problems).map((problem) => ({ key, ...problem })));
}

/** Sending a volume in memory to a thread costs more than masking it here. */
function chooseRunner(batches: Batch[], { runner }: LoadOptions): Runner {
  return batches.every(({ input }) => typeof input === "string") ? runner : inlineRunner;
}

async function readAll(name: string, reading: Reading, batches: Batch[], options: LoadOptions): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for await (const result of chooseRunner(batches, options).map(readImagesJob, reading, batches)) {
    outcomes.push({ batch: batches[outcomes.length], result });
    options.onProgress?.({ stage: `Reading ${name}`, done: outcomes.length, total: batches.length });
  }
  return outcomes;
}

/** Drops the voxels that anyone lacks, moving each row's values up where they are. */
function keepCommonVoxels({ store, parts }: Reading, imageRows: number): { store: FeatureStore; masks: Mask[] } {
  const kept = parts.map((part) => {
    const voxels = storedVoxels(part);
    const places = where(voxels.length, (i) => part.coverage[voxels[i]] === 0);
    const mask = { grid: part.grid, voxels: places.length < voxels.length ? pickIndices(voxels, places) : voxels };
    return { mask, columns: places.map((place) => place + part.firstColumn) };
  });
  const masks = kept.map(({ mask }) => mask);
  if (sum(masks.map(({ voxels }) => voxels.length)) === store.columns) return { store, masks };
  const columns = new Int32Array(kept.flatMap((part) => Array.from(part.columns)));
  const [features, values] = [openFeatures(store), new Float32Array(store.columns)];
  for (let row = 0; row < imageRows; row++) {
    features.read(row, 0, values);
    writeRow(store, row, 0, keepInPlace(values, columns));
  }
  return { store: narrowStore(store, columns.length), masks };
}

function addMeanRows(store: FeatureStore, { rows, means = [] }: ImageRequest): void {
  const [features, values, totals] = [
    openFeatures(store),
    new Float32Array(store.columns),
    new Float64Array(store.columns),
  ];
  for (const [added, members] of means.entries()) {
    totals.fill(0);
    for (const row of members) {
      features.read(row, 0, values);
      for (let i = 0; i < values.length; i++) totals[i] += values[i];
    }
    for (let i = 0; i < values.length; i++) values[i] = totals[i] / members.length;
    writeRow(store, rows.length + added, 0, values);
  }
}

function readingFor({ rows, means = [] }: ImageRequest, surveys: Survey[], options: LoadOptions): Reading {
  let columns = 0;
  const parts = surveys.map(({ plan }): PartPlan => {
    const firstColumn = columns;
    columns += (plan.stored ?? plan.examined).length;
    return { ...plan, firstColumn };
  });
  return { parts, store: createStore(rows.length + means.length, columns, options) };
}

/** Settles which voxels the source has, and says who limits them. */
function settleVoxels(
  request: ImageRequest,
  reading: Reading,
  gaps: number[],
): { store: FeatureStore; masks: Mask[]; voxelsLost: ImageSource["voxelsLost"]; sentences: string[] } {
  if (request.layout) {
    const { problems, sentences } = gapFindings(request, gaps, reading.store.columns);
    throwIfAny(request, problems);
    return { store: reading.store, masks: request.layout.parts, voxelsLost: [], sentences };
  }
  const { store, masks } = keepCommonVoxels(reading, request.rows.length);
  const voxelsLost = voxelsLostTo(request, reading.parts, store.columns);
  const sentences = lossSentences(request, voxelsLost, gaps, sum(reading.parts.map(({ examined }) => examined.length)));
  if (masks.some(({ voxels }) => voxels.length === 0)) {
    const cause = reading.parts.some(({ isBinary }) => isBinary)
      ? "No voxel is non-zero in two people's maps."
      : "No voxel has a value in everyone's image.";
    const message = [cause, ...sentences].join(" ");
    const remedy = "Check that the images and masks are in one space. If 0 is a real value in them, give a `mask`.";
    throwIfAny(request, [{ code: "no-voxels", message, remedy }]);
  }
  return { store, masks, voxelsLost, sentences };
}

/** Reads each image once, straight into the feature matrix. Throws an `InputError` with every problem that it finds. */
export async function loadImageSource(request: ImageRequest, options: LoadOptions): Promise<ImageSource> {
  const problems: Problem[] = [];
  const batches = request.rows[0].images.map((_, part) => batchesOf(request.rows, part));
  const surveys: Survey[] = [];
  for (const ofPart of batches) {
    const survey = await attempt(problems, () => surveyPart(request, ofPart, problems, chooseRunner(ofPart, options)));
    if (survey) surveys.push(survey);
  }
  if (surveys.length < batches.length) throwIfAny(request, problems);

  const reading = readingFor(request, surveys, options);
  const outcomes = await readAll(request.name, reading, batches.flat(), options);
  // A trained model withholds the rows with a blank image, as long as there are others to predict.
  const blankRows = new Set(outcomes.flatMap(({ result }) => result.blankRows));
  const allowsBlanks = request.layout !== undefined && blankRows.size < request.rows.length;
  const found = outcomes
    .flatMap(({ result }) => result.problems)
    .filter(({ code }) => !(allowsBlanks && code === "image-blank"));
  throwIfAny(request, [...problems, ...found, ...duplicateProblems(request, outcomes)]);

  for (const row of blankRows)
    writeRow(reading.store, row, 0, new Float32Array(reading.store.columns).fill(Number.NaN));
  const gaps = gapsByRow(request, outcomes);
  const { store, masks, voxelsLost, sentences } = settleVoxels(request, reading, gaps);
  addMeanRows(store, request);
  const maskResampled = surveys.some((survey) => survey.maskResampled);
  const read = readingSentences(request, { parts: reading.parts, kept: store.columns, maskResampled }, outcomes);
  const checksums = [...surveys, ...outcomes.map(({ result }) => result)].flatMap((of) => Object.entries(of.checksums));
  return {
    features: store,
    layout: { kind: "image", parts: masks, zeroIsMissing: reading.parts.map(({ missing }) => missing === 0) },
    hasMissingValues: request.layout !== undefined && sum(gaps) > 0,
    notes: [...read, ...sentences].map((sentence) => `Source ${request.name}: ${sentence}`),
    voxelsLost,
    peaks: listPeaks(request, reading.parts, outcomes),
    checksums: Object.fromEntries(checksums),
  };
}
