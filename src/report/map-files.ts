import { safeFileNames } from "../execution/folder/file-names.ts";

/** Each map's file under `maps/`, without `.nii.gz`. It does not depend on the order in which the maps come. */
export function mapFileNames(maps: { name: string }[]): string[] {
  const sorted = maps.map(({ name }) => name).sort();
  const files = new Map(safeFileNames(sorted).map((file, i) => [sorted[i], file]));
  return maps.map(({ name }) => files.get(name) as string);
}
