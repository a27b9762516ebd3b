/** Cells whose meaning is defined by the tool or the standard that wrote them. */

/** What `aparcstats2table` and `asegstats2table` write above the ids. */
export const FREESURFER_ID = /^([lr]h\.[\w.-]+|Measure:\w+)$/;

/** The measures of `aparcstats2table` that are positive for every parcel that exists. */
const PARCEL_MEASURE = /^[lr]h_.+_(thickness|thicknessstd|area|volume|meancurv)$/;
/** The id column, or a parcel of each of FreeSurfer's atlases, which remains when the id column is renamed. */
const PARCEL_TABLE = /^[lr]h(\.[\w.-]+\.[a-z]+|_(G_)?cuneus_[a-z]+)$/;

/** The indices of the columns in which `aparcstats2table` writes 0 for a parcel that a participant lacks. */
export function findParcelColumns(header: readonly string[]): number[] {
  const isParcelTable = header.some((name) => PARCEL_TABLE.test(name));
  return [...header.keys()].filter((column) => {
    const measure = PARCEL_MEASURE.exec(header[column])?.[1];
    // In another table, a volume such as `lh_lesion_volume` can be 0.
    return isParcelTable ? measure !== undefined : measure === "thickness";
  });
}

/** `age`, `AGE_AT_SCAN`, `scanAge` or `AgeYears`, but not `stage` or `agent`. */
export const isAgeColumn = (name: string): boolean => /(?<![A-Za-z])(age|AGE)(?![a-z])|Age(?![a-z])/.test(name);

/** De-identified tables cap ages: BIDS at `89+`, and HIPAA at `90+`. Undefined for any other cell. */
export function parseTopCodedAge(cell: string): number | undefined {
  return cell === "89+" || cell === "90+" ? Number.parseInt(cell, 10) : undefined;
}
