/** Finds the images of a folder that follow one path, with each person's id in it. */
import { basename, dirname } from "node:path";

const BIDS_ID = /sub-[a-zA-Z0-9]+/;
const NOT_FEATURES = /(mask|_bold|_boldref|_dwi|_dseg|_xfm)\.(nii|img)/i;
/** fMRIPrep writes each image in a template's space beside one in the person's own, which no other person shares. */
const IN_TEMPLATE = /_space-(?!(T1w|T2w|anat|orig|individual|fsnative|run|session|subject)_)/;
/** SPM and CAT12 put a prefix before the scan's name. This one is of a normalised tissue map, smoothed or not. */
const NORMALISED_TISSUE = /^(?:s\d*)?(?:m0?)?w[pc]\d/;
/** Their prefixes for a scan's native or rigidly aligned segments, bias-corrected copy and deformation fields. */
const INTERMEDIATE_PREFIX = "r?[pc]\\d|mi?|i?y_|u_rc1";
const stem = (path: string): string => basename(path).replace(/\.(nii\.gz|nii|img)$/i, "");

export interface ImageSeries {
  name: string;
  pattern: string;
  /** Whether some people have no such image. */
  hasGaps: boolean;
}

const isTissueMap = (path: string): boolean => NORMALISED_TISSUE.test(stem(path));
const getScanName = (tissueMap: string): string => stem(tissueMap).replace(NORMALISED_TISSUE, "");

/** The patterns of the scans that SPM or CAT12 has segmented, and of their outputs in no common space. */
function findIntermediateImages(patterns: readonly string[], placeholder: string): Set<string> {
  function isIntermediate(pattern: string, tissueMap: string): boolean {
    const scanName = getScanName(tissueMap);
    // An image that is named by the id alone may be of any kind, unless it lies where the scan would.
    if (stem(pattern) === placeholder)
      return scanName === placeholder && [dirname(tissueMap), dirname(dirname(tissueMap))].includes(dirname(pattern));
    return new RegExp(`^(${INTERMEDIATE_PREFIX})?${RegExp.escape(scanName)}(_affine|_rigid|_Template)?$`).test(
      stem(pattern),
    );
  }
  const tissueMaps = patterns.filter(isTissueMap);
  return new Set(patterns.filter((pattern) => tissueMaps.some((tissueMap) => isIntermediate(pattern, tissueMap))));
}

/** The ids that the paths themselves show: BIDS labels, or else the part of the paths that takes the most values. */
export function idsInPaths(paths: readonly string[]): string[] {
  const images = paths.filter((path) => !NOT_FEATURES.test(path));
  const labels = images.flatMap((path) => BIDS_ID.exec(path)?.[0] ?? []);
  if (labels.length) return [...new Set(labels)];
  const scans = [...new Set(images.filter(isTissueMap).map(getScanName))];
  const parts = (scans.length > 1 ? scans : images).map((path) =>
    path.replace(/\.(nii\.gz|nii|img)$/i, "").split(/[/_]/),
  );
  const variety = (place: number): string[] => [...new Set(parts.flatMap((words) => words[place] ?? []))];
  return [...(parts[0] ?? []).keys()].map(variety).sort((a, b) => b.length - a.length)[0] ?? [];
}

/** The words in which a pattern differs from the others. */
function nameAmong(pattern: string, patterns: readonly string[], placeholder: string): string {
  const words = (path: string): string[] =>
    path
      .replace(/\.(nii\.gz|nii|img)$/i, "")
      .replaceAll(placeholder, "")
      .split(/[^\p{L}\p{N}-]+/u)
      .map((word) => word.replace(/^-+|-+$/g, ""))
      .filter(Boolean);
  const own = words(pattern).filter((word) => !patterns.every((other) => words(other).includes(word)));
  return [...new Set(own)].join("_") || (words(pattern).at(-1) ?? "images");
}

/** The patterns that at least half of the people have an image for. */
export function findSeries(paths: readonly string[], ids: readonly string[], subject: string): ImageSeries[] {
  const placeholder = `{${subject}}`;
  const counts = new Map<string, number>();
  for (const path of paths.filter((path) => !NOT_FEATURES.test(path))) {
    for (const id of ids.filter((id) => path.includes(id))) {
      // `sub-1` is not in `sub-10`, nor `1` in `21`; but `sub-1` is in SPM's `mwp1sub-1`.
      const whole = new RegExp(`(?!(?<=\\d)\\d)${RegExp.escape(id)}(?!\\d)`, "g");
      const pattern = path.replace(whole, () => placeholder);
      if (pattern !== path) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
    }
  }
  const frequent = [...counts].filter(([, count]) => count >= Math.max(2, ids.length / 2));
  const hasTemplate = frequent.some(([pattern]) => IN_TEMPLATE.test(pattern));
  // Only a BIDS name tells its space: SPM's mwp1sub-01.nii is normalised without saying so.
  const isNative = (pattern: string): boolean =>
    basename(pattern).startsWith(`${placeholder}_`) && !IN_TEMPLATE.test(pattern);
  const intermediate = findIntermediateImages(
    frequent.map(([pattern]) => pattern),
    placeholder,
  );
  const common = frequent.filter(([pattern]) => !(hasTemplate && isNative(pattern)) && !intermediate.has(pattern));
  const patterns = common.map(([pattern]) => pattern);
  return common.map(([pattern, count]) => ({
    name: nameAmong(pattern, patterns, placeholder),
    pattern,
    hasGaps: count < ids.length,
  }));
}

/** The one mask that belongs to no person. */
export function findMask(paths: readonly string[], ids: readonly string[]): string | undefined {
  const masks = paths.filter(
    (path) => /mask/i.test(stem(path)) && !BIDS_ID.test(path) && !ids.includes(path.split("/")[0]),
  );
  return masks.length === 1 ? masks[0] : undefined;
}
