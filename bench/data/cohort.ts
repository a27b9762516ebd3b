import { unmask } from "../../src/image/mask.ts";
import { stream } from "../../src/numeric/random.ts";
import { boldFiles } from "../../src/simulate/bold.ts";
import { addScaled, planter, smoothNoise } from "../../src/simulate/fields.ts";
import { type SimulatedFile, tableFile } from "../../src/simulate/files.ts";
import { peopleOf } from "../../src/simulate/people.ts";
import type { Effect, Scenario } from "../../src/simulate/scenario.ts";
import { templateSizedBrain } from "./brain.ts";

/** Matched pairs of a patient and a control, with the effects that each source of images has. */
export interface Cohort extends Pick<Scenario, "columns" | "voxelMm" | "bold"> {
  people: number;
  images?: Record<string, Effect[]>;
}

export const PATIENTS = { group: ["patient"] };
export const SEVERITY = { mean: 20, sd: 1, influences: [{ size: 6, byTrait: true }] };

/** Images that differ by diagnosis and with severity. */
export const clinicalCohort = (people: number): Cohort => ({
  people,
  voxelMm: 2,
  columns: { severity: SEVERITY },
  images: {
    grey: [
      { site: "left hippocampus", size: 0.7, byTrait: true },
      { site: "right striatum", size: 2, where: PATIENTS },
    ],
  },
});

export const imageSource = (name: string): object => ({
  images: `images/{participant_id}_${name}.nii.gz`,
  mask: "mask.nii.gz",
});

const FOLDS = 5;
/** Real images vary together along a few patterns. Without them a kernel is almost diagonal, and too easy to fit. */
const SHARED = { patterns: 8, sd: 0.2 };

export function* cohortFiles(cohort: Cohort, seed: number): Generator<SimulatedFile> {
  const { columns, voxelMm, images = {}, bold } = cohort;
  const pairs = { groups: ["patient", "control"], perGroup: Math.round(cohort.people / 2), columns };
  const people = peopleOf(pairs, seed);
  for (const person of people) person.fold = 1 + (Number(person.pair) % FOLDS);
  yield tableFile("participants.tsv", people);
  if (!voxelMm) return;

  const brain = templateSizedBrain(voxelMm);
  const { mask } = brain;
  yield {
    path: "mask.nii.gz",
    image: {
      ...mask,
      data: Uint8Array.from(
        unmask(
          mask,
          brain.points.map(() => 1),
        ).data,
      ),
    },
  };
  const patterns = Array.from({ length: SHARED.patterns }, (_, k) => smoothNoise(brain, stream(seed, "pattern", k)));
  for (const [name, effects] of Object.entries(images)) {
    const plant = planter(brain, effects);
    for (const person of people) {
      const random = stream(seed, name, person.participant_id);
      const values = plant(smoothNoise(brain, random), person);
      for (const pattern of patterns) addScaled(values, SHARED.sd * random.normal(), pattern);
      yield { path: `images/${person.participant_id}_${name}.nii.gz`, image: unmask(mask, values) };
    }
  }
  if (!bold) return;
  for (const person of people) yield* boldFiles(bold, brain, person, stream(seed, "bold", person.participant_id));
}
