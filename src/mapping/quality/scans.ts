import { readSample, sampleVoxels, smoothness, standardise } from "../../image/smoothness.ts";
import type { Mask } from "../../image/types.ts";
import type { Features } from "../../numeric/features.ts";
import { mean } from "../../numeric/vector.ts";
import { tukeyFences } from "../../stats/descriptive.ts";

/** Enough to put a share near 10% within about one percentage point, or two when they come in runs. */
const SAMPLED_VOXELS = 1024;
const MANY_SCANS = 150;
/** The quartiles of fewer scans say too little. */
export const FEWEST_SCANS = 8;

export interface ScanMeasures {
  /** The share of voxels outside the Tukey fences of the scan's group. */
  outside: number;
  /** The FWHM of its difference from the group's mean, in mm: the mean over the axes. */
  fwhm: number;
}

/** Counts each scan's outlying voxels, which are every fourth column of a voxel sample. */
function sharesOutside(scans: Float32Array[]): Float64Array {
  const counts = new Float64Array(scans.length);
  const values = new Float32Array(scans.length);
  const sorted = new Float32Array(scans.length);
  const columns = scans[0].length;
  for (let column = 0; column < columns; column += 4) {
    for (let i = 0; i < scans.length; i++) values[i] = scans[i][column];
    sorted.set(values);
    const [lower, upper] = tukeyFences(sorted.sort());
    // Where most scans hold one value, as outside the tissue, the fences would flag every other value.
    if (lower === upper) continue;
    for (let i = 0; i < scans.length; i++) if (values[i] < lower || values[i] > upper) counts[i]++;
  }
  return counts.map((count) => (4 * count) / columns);
}

/** Measures one group's feature rows against each other. Of joined images, the worst share and the mean FWHM count. */
export function measureScans(features: Features, parts: Mask[], rows: number[]): ScanMeasures[] {
  const runLength = rows.length > MANY_SCANS ? 4 : 1;
  const measured = sampleVoxels(parts, SAMPLED_VOXELS, runLength).map((sample, part) => {
    const scans = readSample(features, rows, sample);
    const outside = sharesOutside(scans);
    const thick = (_: number, axis: number): boolean => parts[part].grid.shape[axis] > 1;
    const fwhm = standardise(scans).map((scan) => mean(smoothness([scan], sample).filter(thick)));
    return { outside, fwhm };
  });
  return rows.map((_, i) => ({
    outside: Math.max(...measured.map(({ outside }) => outside[i])),
    fwhm: mean(measured.map(({ fwhm }) => fwhm[i])),
  }));
}
