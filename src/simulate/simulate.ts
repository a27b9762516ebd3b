import { unmask } from "../image/mask.ts";
import { stream } from "../numeric/random.ts";
import { boldFiles } from "./bold.ts";
import { type Brain, brainOf, tissueAt } from "./brain.ts";
import { addScaled, planter, smoothNoise } from "./fields.ts";
import { type SimulatedFile, tableFile } from "./files.ts";
import { peopleOf, samplesOf } from "./people.ts";
import type { ImageScenario, Row, Scenario } from "./scenario.ts";
import { regionAt, SITES } from "./sites.ts";

const TEMPLATE_VOXEL_MM = 3;
/** A tissue map is this floor, plus the tissue's share and the noise, scaled: positive, as a smoothed map is. */
const DENSITY = { floor: 0.25, tissue: 0.5, noise: 0.04 };
/** How much of the noise is common to all of one person's images, as a standard deviation. */
const PERSONAL_NOISE = 0.5;

function labelFile(path: string, { mask }: Brain, labels: number[]): SimulatedFile {
  return { path, image: { grid: mask.grid, data: Uint8Array.from(unmask(mask, labels).data) } };
}

function* templateFiles(brain: Brain): Generator<SimulatedFile> {
  yield labelFile("mask.nii.gz", brain, Array(brain.points.length).fill(1));
  yield labelFile("atlas.nii.gz", brain, brain.points.map(regionAt));
  yield tableFile(
    "atlas.tsv",
    Object.keys(SITES).map((name, i) => ({ index: i + 1, name })),
  );
  const fine = brainOf(TEMPLATE_VOXEL_MM);
  const brightness = fine.points.map(tissueAt).map(({ grey, white }) => 20 + 120 * grey + 210 * white);
  yield labelFile("anatomy.nii.gz", fine, brightness);
}

/** The rows of a source that has several images for each person. */
function blocksOf(person: Row, blocks: number): Row[] {
  const id = person.participant_id;
  return Array.from({ length: blocks }, (_, i) => ({ ...person, block: i + 1, sample: `${id}_block-${i + 1}` }));
}

function* sourceFiles(
  [name, { tissue, effects = [] }]: [string, ImageScenario],
  rowsByPerson: Row[][],
  brain: Brain,
  seed: number,
): Generator<SimulatedFile> {
  const plant = planter(brain, effects);
  const usual = tissue && brain.points.map((point) => DENSITY.floor + DENSITY.tissue * tissueAt(point)[tissue]);
  for (const rows of rowsByPerson) {
    const random = stream(seed, "images", name, rows[0].participant_id);
    const personal = rows.length > 1 ? smoothNoise(brain, random) : undefined;
    for (const row of rows) {
      const values = plant(smoothNoise(brain, random), row);
      if (personal) addScaled(values, PERSONAL_NOISE, personal);
      if (usual) for (let i = 0; i < values.length; i++) values[i] = usual[i] + DENSITY.noise * values[i];
      yield { path: `images/${row.sample ?? row.participant_id}_${name}.nii.gz`, image: unmask(brain.mask, values) };
    }
  }
}

/** The tables and images of a scenario, one at a time. One seed always gives the same. */
export function* simulate(scenario: Scenario, seed: number): Generator<SimulatedFile> {
  const people = peopleOf(scenario, seed);
  const samples = people.map((person) => samplesOf(scenario, person));
  yield tableFile("participants.tsv", people);
  if (scenario.conditions) yield tableFile("samples.tsv", samples.flat());
  const { voxelMm, images = {}, bold } = scenario;
  if (!voxelMm) return;
  const brain = brainOf(voxelMm);
  yield* templateFiles(brain);
  for (const source of Object.entries(images)) {
    const [name, { blocks }] = source;
    const rows = blocks ? people.map((person) => blocksOf(person, blocks)) : samples;
    const listed = rows.flat().map(({ participant_id, block, sample }) => ({ participant_id, block, sample }));
    if (blocks) yield tableFile(`${name}.tsv`, listed);
    yield* sourceFiles(source, rows, brain, seed);
  }
  if (!bold) return;
  for (const person of people) yield* boldFiles(bold, brain, person, stream(seed, "bold", person.participant_id));
}
