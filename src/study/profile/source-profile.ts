import type { Column } from "../../numeric/column.ts";
import { where } from "../../numeric/vector.ts";
import type { ColumnProfile, SourceProfile, Spread } from "../../results/input-profile.ts";
import { quantile } from "../../stats/descriptive.ts";
import { getLogMagnitude, MIN_VALUE_COUNT, mapToFinite, profileColumn, summariseSpread } from "./column-profile.ts";
import { sampleEvenly } from "./source-columns.ts";

/** A median over this many columns is precise enough. */
const MAX_COLUMN_COUNT = 48;

/** For each row, its `magnitude` and `distance` as `SourceProfile` defines them. NaN where too few values are known. */
export function measureRows(
  columns: Column[],
  profiles: ColumnProfile[],
): { magnitudes: Float64Array; distances: Float64Array } {
  const usable = sampleEvenly(
    where(columns.length, (c) => Boolean(profiles[c].values && profiles[c].magnitudes)),
    MAX_COLUMN_COUNT,
  );
  const buffer = new Float64Array(usable.length);
  const computeMedians = (measure: (value: number, profile: ColumnProfile) => number): Float64Array =>
    columns[0].values.map((_, row) => {
      for (let k = 0; k < usable.length; k++) buffer[k] = measure(columns[usable[k]].values[row], profiles[usable[k]]);
      const known = mapToFinite(buffer);
      return known.length < MIN_VALUE_COUNT ? Number.NaN : quantile(known.sort(), 0.5);
    });
  return {
    magnitudes: computeMedians((value, { magnitudes }) => getLogMagnitude(value) - (magnitudes as Spread).mean),
    distances: computeMedians((value, { values }) => Math.abs(value - (values as Spread).mean) / (values as Spread).sd),
  };
}

/** A voxel is background if its SD is below this fraction of the 90th percentile of the SDs. */
const BACKGROUND_SD_FRACTION = 1 / 8;

/** Rounding has one step for a whole image, which can be many SDs of a background voxel. So these get no profile. */
function clearBackground(profiles: SourceProfile["columns"]): SourceProfile["columns"] {
  const sds = Float64Array.from(profiles.flatMap(({ values }) => values?.sd ?? [])).sort();
  const minSd = sds.length ? BACKGROUND_SD_FRACTION * quantile(sds, 0.9) : 0;
  return profiles.map((own) => (own.values && own.values.sd < minSd ? { feature: own.feature } : own));
}

/** `features` holds the first feature of each of `columns`. */
export function profileSource(columns: Column[], features: number[], isTable: boolean): SourceProfile {
  const all = columns.map((column, c) => ({ feature: features[c], ...profileColumn(column) }));
  const profiles = isTable ? all : clearBackground(all);
  const { magnitudes, distances } = measureRows(columns, profiles);
  return {
    columns: profiles,
    magnitude: summariseSpread(mapToFinite(magnitudes)),
    distance: summariseSpread(mapToFinite(distances)),
  };
}
