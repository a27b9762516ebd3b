import { join } from "node:path";
import { cohortFolder } from "../data/cache.ts";
import { clinicalCohort, PATIENTS, SEVERITY } from "../data/cohort.ts";

export const KINDS = ["images", "tables"];

export interface Inputs {
  title: string;
  hasImages: boolean;
  folder: string;
  samples: string;
  sources: object;
  /** For a combiner: the images and the table, or the table in four parts. */
  severalSources: object;
}

const PARTS = ["area", "thickness", "volume", "curvature"];
const REGIONS = 50;
const INFORMATIVE_REGIONS = 3;
const INFLUENCES = [
  { size: 0.6, where: PATIENTS },
  { size: 0.4, byTrait: true },
];

const MEASURES = Object.fromEntries(
  PARTS.flatMap((part) =>
    Array.from({ length: REGIONS }, (_, k) => [
      `${part}_${k + 1}`,
      { mean: 5, sd: 1, influences: k < INFORMATIVE_REGIONS ? INFLUENCES : [] },
    ]),
  ),
);

/** One seed gives the same people at every size, so a smaller cohort is the start of a larger one. */
export async function inputsOf(kind: string, people: number, voxelMm: number, seed: number): Promise<Inputs> {
  const tables = await cohortFolder({ people, columns: { severity: SEVERITY, ...MEASURES } }, seed);
  const table = join(tables, "participants.tsv");
  const columns = PARTS.map((part) => `${part}_*`);
  if (kind === "tables") {
    const severalSources = Object.fromEntries(PARTS.map((part, k) => [part, { columns: columns[k] }]));
    const sources = { regions: { columns } };
    return { title: `tables, ${people}`, hasImages: false, folder: tables, samples: table, sources, severalSources };
  }
  const folder = await cohortFolder({ ...clinicalCohort(people), voxelMm }, seed);
  const grey = { images: join(folder, "images/{participant_id}_grey.nii.gz"), mask: join(folder, "mask.nii.gz") };
  const severalSources = { grey, regions: { table, columns } };
  const title = `images, ${people} at ${voxelMm} mm`;
  return {
    title,
    hasImages: true,
    folder,
    samples: join(folder, "participants.tsv"),
    sources: { grey },
    severalSources,
  };
}
