import type { Atlas } from "../image/types.ts";
import { InputError } from "../problems.ts";
import { type Label, readLabels } from "./atlas-labels.ts";
import { readExactVolume } from "./nifti/read.ts";
import { type Encoding, type Floats, isFloat32, isInteger } from "./nifti/values.ts";

/** Floating-point arithmetic leaves integers this far off. */
const ROUNDING = 0.01;
const MAX_FLOAT32_INTEGER = 2 ** 24;

/** Scaled integers are up to half a step off. Rounding restores them while the step is below 1. */
function getTolerance(encoding: Encoding): number {
  const step = Math.abs(encoding.slope);
  return ROUNDING + (isInteger(encoding) && step < 1 ? step / 2 : 0);
}

function refuseValues(file: string, message: string, remedy?: string): never {
  throw new InputError({ code: "atlas-values", file, message, remedy });
}

/** The region number that a voxel's value stands for. NaN is no region. */
function toRegion(value: number, encoding: Encoding, file: string): number {
  if (!Number.isFinite(value)) return 0;
  const region = Math.round(value);
  if (Math.abs(value - region) > getTolerance(encoding)) {
    const remedy = "Use a maximum-probability atlas, and resample it only by nearest neighbour.";
    refuseValues(file, `An atlas holds whole region numbers, but this one holds ${value.toPrecision(4)}.`, remedy);
  }
  if (region > MAX_FLOAT32_INTEGER && isFloat32(encoding)) {
    const message = `The image is float32, which has rounded its region numbers above ${MAX_FLOAT32_INTEGER}, such as ${region}.`;
    refuseValues(file, message, "Use the original atlas, with 32-bit integers.");
  }
  return region;
}

/** Each voxel's region index, from 1 in order of appearance, and the regions in that order. May overwrite `data`. */
function indexRegions(data: Floats, encoding: Encoding, file: string): { indices: Float32Array; regions: number[] } {
  const indices = data instanceof Float32Array ? data : new Float32Array(data.length);
  const indexByRegion = new Map([[0, 0]]);
  for (let voxel = 0, previous = 0, index = 0; voxel < data.length; voxel++) {
    // Neighbouring voxels mostly share a value.
    if (data[voxel] !== previous) {
      previous = data[voxel];
      index = indexByRegion.getOrInsert(toRegion(previous, encoding, file), indexByRegion.size);
    }
    indices[voxel] = index;
  }
  if (indexByRegion.size === 1) refuseValues(file, "The atlas has no regions.");
  return { indices, regions: [...indexByRegion.keys()].slice(1) };
}

function namesOf(labels: Label[], regions: number[], file: string): Map<number, string> {
  const refuse = (message: string, line?: number): never => {
    const remedy = "List each region's number in the image, and then its name.";
    throw new InputError({ code: "atlas-labels", file, line, message, remedy });
  };
  const span = `${regions.length} regions, numbered ${regions[0]} to ${regions.at(-1)}`;
  // A plain list may or may not begin with the background. Any other length would shift the names.
  const background = labels.length - regions[regions.length - 1];
  const startsEmpty = /^(background|unknown|unclassified|none)$/i.test(labels[0]?.name);
  if (labels[0]?.number === undefined && background !== Number(startsEmpty))
    refuse(`The file lists ${labels.length} names without numbers, but the image has ${span}.`);
  const names = new Map<number, string>();
  for (const [i, { number = i + 1 - background, name, line }] of labels.entries()) {
    if (!Number.isInteger(number)) refuse(`The region "${name}" has no whole number.`, line);
    if ((names.get(number) ?? name) !== name) refuse(`Region ${number} has two names.`, line);
    if (name) names.set(number, name);
  }
  const named = regions.filter((region) => names.has(region)).length;
  if (2 * named < regions.length) refuse(`The file names only ${named} of the image's ${span}.`);
  // Numbered from 0 for an image that is numbered from 1, every region would get its neighbour's name.
  if (names.has(0) && !names.has(regions[regions.length - 1]) && names.size === regions[regions.length - 1])
    refuse(`The file numbers its ${names.size} regions from 0, but the image has ${span}.`);
  return names;
}

/** An image of region numbers, with the names in `labels`. A region without a name is called by its number. */
export async function readAtlas(image: string, labels?: string, checksums?: Record<string, string>): Promise<Atlas> {
  const { grid, data, encoding } = await readExactVolume(image, checksums);
  const { indices, regions } = indexRegions(data, encoding, image);
  const names = labels
    ? namesOf(
        await readLabels(labels, checksums),
        regions.toSorted((a, b) => a - b),
        labels,
      )
    : undefined;
  return {
    volume: { grid, data: indices },
    names: new Map(regions.map((region, index) => [index + 1, names?.get(region) ?? `region ${region}`])),
  };
}
