import { encodeNifti } from "../io/nifti/write.ts";
import { formatTsv } from "../io/table/format.ts";
import { mapFileNames } from "../report/map-files.ts";
import type { BrainMap } from "../results/types.ts";
import type { Output } from "./environment.ts";

const P_COLUMNS = ["p_peak", "p_size", "p_mass"] as const;

function clusterTable(maps: BrainMap[]): string {
  const tested = P_COLUMNS.filter((name) => maps.some(({ clusters }) => clusters[0]?.[name] !== undefined));
  return formatTsv(
    [
      "map",
      "model",
      "kind",
      "cluster",
      "voxels",
      "volume_mm3",
      "peak",
      "x",
      "y",
      "z",
      "hemisphere",
      "region",
      ...tested,
    ],
    maps.flatMap(({ name, model, kind, clusters }) =>
      clusters.map((row, index) => [
        ...[name, model, kind, index + 1, row.voxels, row.volume_mm3, Number(row.peak.toPrecision(7))],
        ...[...row.peak_mm, row.hemisphere, row.region ?? null, ...tested.map((column) => row[column] ?? null)],
      ]),
    ),
  );
}

function regionTable(maps: BrainMap[]): string {
  return formatTsv(
    ["map", "model", "kind", "region", "voxels", "share"],
    maps.flatMap(({ name, model, kind, regions = [] }) =>
      regions.map(({ region, voxels, share }) => [name, model, kind, region, voxels, share]),
    ),
  );
}

function withSafeNames<Named extends { name: string }>(maps: Named[]): Named[] {
  const names = mapFileNames(maps);
  return maps.map((map, i) => ({ ...map, name: names[i] }));
}

/** Writes `maps/<name>.nii.gz` for each. */
export async function writeVolumes(output: Output, maps: Pick<BrainMap, "name" | "volume">[]): Promise<void> {
  // Compression runs on Node's four background threads. More at once would only hold more copies.
  const waiting = withSafeNames(maps).values();
  const writeRest = async (): Promise<void> => {
    for (const { name, volume } of waiting) await output.write(`maps/${name}.nii.gz`, await encodeNifti(volume));
  };
  await Promise.all(Array.from({ length: 4 }, writeRest));
}

/** Writes the maps' volumes, `clusters.tsv`, and where an atlas gave regions, `regions.tsv`. */
export async function writeMaps(output: Output, maps: BrainMap[]): Promise<void> {
  if (maps.length === 0 || output.folder === undefined) return;
  const named = withSafeNames(maps);
  await writeVolumes(output, named);
  await output.write("clusters.tsv", clusterTable(named));
  if (maps.some(({ regions }) => regions)) await output.write("regions.tsv", regionTable(named));
}
