// What the user is told once a source's images have been read.
import { describeGrid } from "../../image/grid.ts";
import { listSome } from "../../io/suggest.ts";
import { groupIndices, sum } from "../../numeric/vector.ts";
import type { Problem } from "../../problems.ts";
import type { Batch } from "./batches.ts";
import { fileOf } from "./inputs.ts";
import type { BatchResult, PartPlan } from "./job.ts";
import type { ImageRequest, ImageSource } from "./types.ts";

export interface Outcome {
  batch: Batch;
  result: BatchResult;
}

/** Someone costs many voxels if they alone lack this share of the number that is left. */
const MANY_LOST = 0.01;
/** An image is partial if it has less than this share of the voxels that the median image has. */
const PARTIAL = 0.9;

const count = (value: number): string => value.toLocaleString("en");

/** Files with the very same fault become one problem, so that one odd first image does not make a thousand. */
export function merged(problems: Problem[]): Problem[] {
  const groups = groupIndices(problems.length, (i) => `${problems[i].code}\n${problems[i].message}`);
  return Array.from(groups.values(), (members) => {
    const first = problems[members[0]];
    const [, ...others] = new Set(members.map((i) => problems[i].file ?? "a volume in memory"));
    return others.length > 0 ? { ...first, message: `${first.message} Likewise ${listSome(others)}.` } : first;
  });
}

export function duplicateProblems({ rows }: ImageRequest, outcomes: Outcome[]): Problem[] {
  const images = outcomes.flatMap(({ batch, result }) =>
    result.scans.flatMap(({ row, fingerprint }) =>
      fingerprint ? { batch, subject: rows[row].subject, fingerprint } : [],
    ),
  );
  const groups = groupIndices(images.length, (i) => `${images[i].batch.part}/${images[i].fingerprint}`);
  return [...groups.values()].flatMap((members) => {
    const subjects = [...new Set(members.map((i) => images[i].subject))];
    if (subjects.length < 2) return [];
    const [file, ...others] = new Set(members.flatMap((i) => fileOf(images[i].batch.input) ?? []));
    return {
      code: "image-duplicate",
      file,
      message: `${listSome(subjects)} have the same image${others.length > 0 ? `, which is also in ${listSome(others)}` : ""}.`,
      remedy: "A copy would let the model train on whom it tests. Give each person their own image, or leave one out.",
    };
  });
}

export function voxelsLostTo({ rows }: ImageRequest, parts: PartPlan[], kept: number): ImageSource["voxelsLost"] {
  const people = [...new Set(rows.map(({ subject }) => subject))].map((subject) => ({ subject, voxels: 0 }));
  for (const { examined, coverage } of parts) {
    for (let i = 0; i < examined.length; i++) if (coverage[examined[i]] > 0) people[coverage[examined[i]] - 1].voxels++;
  }
  const costly = people.length > 1 ? people.filter(({ voxels }) => voxels > MANY_LOST * kept) : [];
  return costly.sort((a, b) => b.voxels - a.voxels);
}

/** For each row, how many of the examined voxels it lacks. */
export function gapsByRow({ rows }: ImageRequest, outcomes: Outcome[]): number[] {
  const gaps = rows.map(() => 0);
  for (const { result } of outcomes) for (const { row, lacking } of result.scans) gaps[row] += lacking;
  return gaps;
}

/** The peak of a smoothed or interpolated binary map depends on the size of its region, and is left out. */
export function listPeaks({ rows }: ImageRequest, parts: PartPlan[], outcomes: Outcome[]): Float64Array {
  const peaks = new Float64Array(rows.length);
  for (const { batch, result } of outcomes) {
    const { isBinary, smooth } = parts[batch.part];
    if (isBinary && (smooth || result.resampled)) continue;
    for (const { row, largest } of result.scans) peaks[row] = Math.max(peaks[row], largest);
  }
  return peaks;
}

/** Names those who cost many voxels alone, and those who lack many together with others. */
export function lossSentences(
  { rows }: ImageRequest,
  lost: ImageSource["voxelsLost"],
  gaps: number[],
  examined: number,
): string[] {
  const usual = examined - gaps.toSorted((a, b) => a - b)[(gaps.length - 1) >> 1];
  const partial = new Set(
    rows.filter((_, row) => examined - gaps[row] < PARTIAL * usual).map(({ subject }) => subject),
  );
  for (const { subject } of lost) partial.delete(subject);
  const alone = lost.map(({ subject, voxels }) => `${subject} (${count(voxels)})`);
  return [
    alone.length > 0 && `Many voxels are lost because one person lacks them: ${listSome(alone)}.`,
    partial.size > 0 && `The images of ${listSome([...partial])} cover much less than the others.`,
  ].filter((sentence) => sentence !== false);
}

function voxelSentence({ layout, rows }: ImageRequest, parts: PartPlan[], kept: number): string | false {
  const inMask = sum(parts.map(({ examined }) => examined.length));
  if (layout) return false;
  if (parts[0].isBinary && !rows[0].mask)
    return `The maps are binary, and no mask was given: the ${count(kept)} voxels that are non-zero in at least two people are used.`;
  if (parts[0].missing === 0)
    return `No mask was given: the ${count(kept)} voxels that are finite and non-zero in everyone are used.`;
  if (parts[0].masksDiffer) return `The ${count(kept)} voxels that are inside everyone's mask, and finite, are used.`;
  return (
    kept < inMask && `Of the mask's ${count(inMask)} voxels, the ${count(kept)} that are finite in everyone are used.`
  );
}

export function readingSentences(
  request: ImageRequest,
  { parts, kept, maskResampled }: { parts: PartPlan[]; kept: number; maskResampled: boolean },
  outcomes: Outcome[],
): string[] {
  const images = (test: (result: BatchResult) => boolean | undefined): string | false => {
    const found = sum(outcomes.map(({ result }) => (test(result) ? result.scans.length : 0)));
    return found > 0 && `${count(found)} of the images`;
  };
  const grids = [...new Set(parts.map(({ grid }) => describeGrid(grid)))].join(" and ");
  const [resampled, unoriented] = [images((result) => result.resampled), images((result) => result.unoriented)];
  const emptyIds = outcomes.flatMap(({ result }) =>
    result.scans.flatMap(({ row, fingerprint }) => (fingerprint ? [] : request.rows[row].subject)),
  );
  return [
    voxelSentence(request, parts, kept),
    emptyIds.length > 0 && `The binary maps of ${listSome(emptyIds)} are empty, and were used as they are.`,
    (maskResampled || images((result) => result.maskResampled)) &&
      "The mask was on another grid, and was resampled to that of the images by nearest neighbour.",
    resampled && `Trilinear interpolation put ${resampled} on a grid of ${grids}.`,
    unoriented &&
      `The header does not say which side is left in ${unoriented}. As in SPM, the first axis is taken to run from right to left.`,
  ].filter((sentence) => sentence !== false);
}

/** With a trained model's voxels, gaps are filled in later, unless they are most of the image. */
export function gapFindings(
  { rows }: ImageRequest,
  gaps: number[],
  columns: number,
): { problems: Problem[]; sentences: string[] } {
  const named = (least: number): string[] =>
    rows.flatMap(({ subject }, row) => (gaps[row] > least ? `${subject} (${count(gaps[row])})` : []));
  const [most, some] = [named(columns / 2), named(0)];
  const voxels = `the model's ${count(columns)} voxels`;
  const problem = {
    code: "image-coverage",
    message: `Most of ${voxels} have no value in the images of ${listSome(most)}.`,
    remedy: "Prepare the new images as the training images were prepared.",
  };
  return {
    problems: most.length > 0 ? [problem] : [],
    sentences: some.length > 0 ? [`Some of ${voxels} have no value, and are imputed, for ${listSome(some)}.`] : [],
  };
}
