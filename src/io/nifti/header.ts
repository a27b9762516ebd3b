import { perAxis } from "../../image/affine.ts";
import { voxelCount } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import { type Fields, fieldsOf, HEADER_BYTES } from "./fields.ts";
import { gridOf } from "./orientation.ts";
import { refuse, refuseCutOff, refuseDamaged } from "./refusal.ts";
import { checkedDatatype, type Encoding } from "./values.ts";

export const LIMITS = { voxels: 512 ** 3, volumes: 100_000, extensionBytes: 2 ** 26 };

const TIME_UNITS = { 8: "seconds", 16: "milliseconds", 24: "microseconds" } as const;
const SECONDS_PER_UNIT = { seconds: 1, milliseconds: 1e-3, microseconds: 1e-6 };

/** SPM2's codes for int8, uint16 and uint32, which Analyze lacks, and NIfTI's codes for them. */
const SPM2_DATATYPES: Record<number, number> = { 130: 256, 132: 512, 136: 768 };

export interface ImageHeader {
  format: "NIfTI-1" | "NIfTI-2" | "Analyze";
  /** Without a `spaceCode`, the file does not say how it lies, and its first axis is taken to run right to left. */
  grid: Grid;
  volumeCount: number;
  /** The step between volumes, if positive. Where the header names no unit, `seconds` is the bare number. */
  timeStep?: { seconds: number; unit?: keyof typeof SECONDS_PER_UNIT };
  /** The time of the first volume in seconds, if the header gives one and its unit. */
  timeOffset?: number;
  encoding: Encoding;
  /** Whether the values are in an `.img` file of their own. */
  isPair: boolean;
  /** The byte at which the values start. */
  offset: number;
}

const OTHER_FORMATS: [name: string, start: RegExp, remedy: string][] = [
  ["a FreeSurfer MGH volume", /^\0\0\0[^\0]\0\0/, "Convert it with mri_convert."],
  ["a DICOM file", /^.{128}DICM/s, "Convert it with dcm2niix, and preprocess it."],
  ["an XML file, such as a GIFTI surface", /^<\?xml/, "Use volumes, or a table of values."],
  ["a Git LFS pointer", /^version https:/, "Fetch the image with git lfs pull."],
  ["a git-annex pointer", /^[./]*(git\/)?annex\/objects/, "Fetch the image with datalad get."],
];

function refuseOtherFormat(bytes: Buffer, file: string): never {
  if (bytes.length === 0) refuse(file, "image-cut-off", "The file is empty.", "Copy it again.");
  const start = bytes.toString("latin1", 0, 132);
  const [name, , remedy] = OTHER_FORMATS.find(([, pattern]) => pattern.test(start)) ?? [];
  refuse(file, "image-format", `This is ${name ? `${name}, ` : ""}not a NIfTI or Analyze image.`, remedy);
}

/** A header starts with its own length, which gives away both the version and the byte order. */
function versionOf(bytes: Buffer, file: string): { version: 1 | 2; littleEndian: boolean } {
  for (const version of bytes.length < 4 ? [] : ([1, 2] as const)) {
    const littleEndian = bytes.readInt32LE() === HEADER_BYTES[version];
    if (!littleEndian && bytes.readInt32BE() !== HEADER_BYTES[version]) continue;
    return bytes.length < HEADER_BYTES[version] ? refuseCutOff(file) : { version, littleEndian };
  }
  return refuseOtherFormat(bytes, file);
}

/** Some Analyze writers leave the rank at 0. SPM then counts the sizes before the first that is 0. */
function getRank(fields: Fields, isAnalyze: boolean): number {
  let rank = fields.get("dim");
  if (isAnalyze && rank === 0) while (rank < 7 && fields.get("dim", rank + 1) !== 0) rank++;
  return rank;
}

function sizesOf(fields: Fields, isAnalyze: boolean, file: string): { shape: Grid["shape"]; volumeCount: number } {
  const rank = getRank(fields, isAnalyze);
  if (rank < 1 || rank > 7) refuseDamaged(file, `The header claims ${rank} dimensions.`);
  const stated = Array.from({ length: rank }, (_, axis) => fields.get("dim", axis + 1));
  // Analyze writers often leave the unused fourth size at 0.
  const sizes = stated.map((size, axis) => (axis > 2 && size === 0 ? 1 : size));
  const claim = stated.join(" × ");
  if (sizes.some((size) => size < 1)) refuseDamaged(file, `The header claims a size of ${claim}.`);
  const shape = perAxis((axis) => sizes[axis] ?? 1);
  // AFNI stacks volumes along the fifth dimension, with a fourth of 1.
  const [volumeCount = 1, ...further] = sizes.slice(3).filter((size) => size > 1);
  if (further.length > 0) {
    refuse(file, "image-dimensions", `Its size is ${claim}, which is neither one volume nor a series of them.`);
  }
  if (voxelCount({ shape }) > LIMITS.voxels || volumeCount > LIMITS.volumes) {
    const limit = `512 × 512 × 512 voxels in all, and ${LIMITS.volumes} volumes`;
    refuse(file, "image-too-large", `The header claims a size of ${claim}; the limit is ${limit}.`);
  }
  return { shape, volumeCount };
}

function encodingOf(fields: Fields, littleEndian: boolean, isAnalyze: boolean, file: string): Encoding {
  const code = fields.get("datatype");
  const datatype = checkedDatatype((isAnalyze && SPM2_DATATYPES[code]) || code, file);
  const [slope, intercept] = [fields.get("scl_slope"), fields.get("scl_inter")];
  if (slope === 0 || !Number.isFinite(slope)) return { datatype, littleEndian, slope: 1, intercept: 0 };
  return { datatype, littleEndian, slope, intercept: Number.isFinite(intercept) ? intercept : 0 };
}

function timesOf(fields: Fields, isAnalyze: boolean): Pick<ImageHeader, "timeStep" | "timeOffset"> {
  // Seven digits undo the rounding to float32: 0.72, not 0.7200000286.
  const [step, offset] = [fields.get("pixdim", 4), fields.get("toffset")].map((time) => Number(time.toPrecision(7)));
  if (!(step > 0 && Number.isFinite(step))) return {};
  const unit = isAnalyze ? undefined : TIME_UNITS[(fields.get("xyzt_units") & 56) as keyof typeof TIME_UNITS];
  if (!unit) return { timeStep: { seconds: step } };
  const scale = SECONDS_PER_UNIT[unit];
  return { timeStep: { seconds: step * scale, unit }, timeOffset: offset * scale || undefined };
}

function offsetOf(fields: Fields, least: number, file: string): number {
  // nifti1.h: in a single file, an offset below 352 stands for 352.
  const offset = fields.get("vox_offset") || 0;
  if (Number.isInteger(offset) && offset >= 0 && offset <= LIMITS.extensionBytes) return Math.max(offset, least);
  return refuseDamaged(file, `The header claims that the values start at byte ${offset}.`);
}

export function parseHeader(bytes: Buffer, file: string): ImageHeader {
  const { version, littleEndian } = versionOf(bytes, file);
  const fields = fieldsOf(bytes, version, littleEndian);
  const magic = String.fromCharCode(...perAxis((index) => fields.get("magic", index)));
  const isSingle = magic === `n+${version}`;
  const isAnalyze = !isSingle && magic !== `ni${version}`;
  if (isAnalyze && version === 2) refuseDamaged(file, "The header lacks the NIfTI-2 signature.");
  const intent = fields.get("intent_code");
  if (!isAnalyze && intent >= 3000 && intent < 3100) {
    refuse(file, "image-format", "This is a CIFTI file, not a volume.", "Use volumes, or a table of values.");
  }
  const { shape, volumeCount } = sizesOf(fields, isAnalyze, file);
  return {
    format: isAnalyze ? "Analyze" : `NIfTI-${version}`,
    grid: gridOf(fields, shape, isAnalyze, file),
    volumeCount,
    ...timesOf(fields, isAnalyze),
    encoding: encodingOf(fields, littleEndian, isAnalyze, file),
    isPair: !isSingle,
    offset: offsetOf(fields, isSingle ? HEADER_BYTES[version] + 4 : 0, file),
  };
}
