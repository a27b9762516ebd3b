import { response } from "../fmri/hrf.ts";
import { voxelCount } from "../image/grid.ts";
import { unmask } from "../image/mask.ts";
import type { Stream } from "../numeric/random.ts";
import { sum } from "../numeric/vector.ts";
import type { Brain } from "./brain.ts";
import { addScaled, planter } from "./fields.ts";
import { type SimulatedFile, tableFile } from "./files.ts";
import type { Row, Scenario } from "./scenario.ts";

type Bold = NonNullable<Scenario["bold"]>;
type Event = { onset: number; duration: number; trial_type: string };

const BASELINE = 1000;
const NOISE_SD = 10;
const AUTOCORRELATION = 0.3;
const EVENT_SECONDS = 2;
/** The steps of a random walk, in mm and radians, under fMRIPrep's names. */
const MOTION_STEPS = { trans_x: 0.02, trans_y: 0.02, trans_z: 0.02, rot_x: 3e-4, rot_y: 3e-4, rot_z: 3e-4 };

/** Every condition in turn, in shuffled rounds, at jittered times. */
function eventsOf({ tr, volumes, conditions }: Bold, random: Stream): Event[] {
  const events: Event[] = [];
  let round: string[] = [];
  for (let onset = 4; onset < tr * volumes - 12; onset += 4 + random.below(4)) {
    if (round.length === 0) round = random.shuffle([...conditions]);
    events.push({ onset, duration: EVENT_SECONDS, trial_type: round.splice(0, 1)[0] });
  }
  return events;
}

function motionOf({ volumes }: Bold, random: Stream): Row[] {
  const walks = Object.entries(MOTION_STEPS).map(([name, step]) => ({ name, step, at: 0 }));
  return Array.from({ length: volumes }, () => {
    for (const walk of walks) walk.at += walk.step * random.normal();
    return Object.fromEntries(walks.map(({ name, at }) => [name, Number(at.toFixed(6))]));
  });
}

/** One run: the planted responses, a slow drift and AR(1) noise, in the whole numbers that a scanner gives. */
export function* boldFiles(bold: Bold, brain: Brain, person: Row, random: Stream): Generator<SimulatedFile> {
  const { grid, voxels } = brain.mask;
  const events = eventsOf(bold, random);
  const plant = planter(brain, bold.effects);
  const patterns = bold.conditions.map((condition) => plant(new Float32Array(voxels.length), { ...person, condition }));
  const drift = 2 * random.normal();
  const noise = new Float32Array(voxels.length);
  const data = new Float32Array(bold.volumes * voxelCount(grid));
  for (let volume = 0; volume < bold.volumes; volume++) {
    for (let i = 0; i < noise.length; i++) noise[i] = AUTOCORRELATION * noise[i] + random.normal();
    const values = noise.slice();
    for (const [i, condition] of bold.conditions.entries()) {
      const own = events.filter(({ trial_type }) => trial_type === condition);
      addScaled(
        values,
        sum(own.map(({ onset, duration }) => response(volume * bold.tr - onset, duration))),
        patterns[i],
      );
    }
    const level = BASELINE + NOISE_SD * drift * Math.cos((Math.PI * volume) / bold.volumes);
    for (let i = 0; i < values.length; i++) values[i] = Math.round(level + NOISE_SD * values[i]);
    data.set(unmask(brain.mask, values).data, volume * voxelCount(grid));
  }
  const stem = `runs/${person.participant_id}`;
  yield { path: `${stem}_bold.nii.gz`, image: { grid, data, timeStep: bold.tr } };
  yield tableFile(`${stem}_events.tsv`, events);
  yield tableFile(`${stem}_confounds.tsv`, motionOf(bold, random));
}
