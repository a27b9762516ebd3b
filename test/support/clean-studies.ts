/** Seeded simulated studies without any fault, but with the skew, ties, gaps and sorting that real data have. */
import { stream } from "../../src/numeric/random.ts";
import { range } from "./plan.ts";

/** Each turns a standard normal value into one kind of measurement. */
const MEASUREMENTS = {
  standardScore: (z) => z,
  thickness: (z) => Number((2.5 + 0.2 * z).toFixed(2)),
  volume: (z) => Math.round(4000 + 450 * z),
  logNormal: (z) => Math.exp(1.2 * z),
  count: (z) => Math.floor(Math.exp(2 + z)),
  zeroInflated: (z) => (z < 0.3 ? 0 : Math.round(100 * (z - 0.3))),
  change: (z) => Math.round(3 + 4 * z),
  rating: (z) => Math.max(0, Math.min(4, Math.round(1.5 + z))),
  ceiling: (z) => Math.min(30, Math.round(28 + 2.5 * z)),
  binary: (z) => Number(z > 0.5),
  genotype: (z) => (z < -0.2 ? "AA" : z < 1 ? "AG" : "GG"),
};

const ID_FORMATS = [
  (index) => `sub-${String(index + 1).padStart(3, "0")}`,
  (index) => String(50001 + 3 * index),
  (index) => `site${index % 3}_T${index + 1}`,
  (index) => `OAS1_${String(index).padStart(4, "0")}_MR1`,
  (index) => `V${index + 1}`,
];

const SIDE = 10;
const GRID = { shape: [SIDE, SIDE, SIDE], affine: range(4, (i) => range(4, (j) => (i === j ? (i < 3 ? 3 : 1) : 0))) };
const getCoordinates = (voxel) => [voxel % SIDE, Math.floor(voxel / SIDE) % SIDE, Math.floor(voxel / SIDE ** 2)];

function simulateImage(kind, random, signal) {
  if (kind === "lesion") {
    const [centre, radius] = [range(3, () => 4.5 + 1.5 * random.normal()), 2 + 3 * random.uniform()];
    const isInside = (voxel) =>
      Math.hypot(...getCoordinates(voxel).map((value, axis) => value - centre[axis])) < radius;
    return {
      grid: GRID,
      data: Float32Array.from(range(SIDE ** 3, (voxel) => Number(isInside(voxel) && random.uniform() < 0.9))),
    };
  }
  const gain = Math.exp((kind === "contrast" ? 0.4 : 0.1) * random.normal());
  let noise = random.normal();
  const data = new Float32Array(SIDE ** 3).map((_, voxel) => {
    noise = 0.8 * noise + 0.6 * random.normal();
    return gain * ((kind === "contrast" ? 0 : 6) + noise + (voxel < 50 ? signal : 0));
  });
  return { grid: GRID, data };
}

export function simulateCleanStudy(seed) {
  const random = stream(seed, "clean study");
  const choose = (options) => options[random.below(options.length)];
  const [peopleCount, visitCount] = [choose([16, 24, 40, 80, 150, 400]), choose([1, 1, 1, 2, 3])];
  const [isRegression, formatId, effect] = [random.uniform() < 0.3, choose(ID_FORMATS), choose([0, 0.5, 1.5])];
  const imageKind = peopleCount <= 150 && choose([false, false, false, "tissue", "contrast", "lesion"]);
  const [columnCount, factorCount, communality] = [choose([2, 5, 12, 70, 300]), choose([1, 3]), choose([0, 0.5, 0.9])];
  const sharedKind = choose([undefined, undefined, ...Object.values(MEASUREMENTS)]);
  const measurements = range(imageKind ? 0 : columnCount, () => sharedKind ?? choose(Object.values(MEASUREMENTS)));
  const missingFraction = choose([0, 0, 0.05]);
  const people = range(peopleCount, (index) => {
    const signal = isRegression ? random.normal() : index % 2;
    const factors = range(factorCount, () => random.normal());
    const traits = measurements.map(
      (_, k) =>
        Math.sqrt(communality) * factors[k % factorCount] +
        Math.sqrt(1 - communality) * random.normal() +
        (k < 3 ? effect * signal : 0),
    );
    return { id: formatId(index), signal, traits, age: 18 + random.below(60), sex: choose(["F", "M"]) };
  });
  const sortKey = choose(["id", "signal", "age"]);
  const rows = people
    .toSorted((a, b) => (a[sortKey] < b[sortKey] ? -1 : 1))
    .flatMap((person) => range(visitCount, (visit) => ({ ...person, visit })));
  const samples = rows.map(({ id, signal, traits, age, sex, visit }) => ({
    participant_id: id,
    visit,
    outcome: isRegression ? Math.round(50 + 10 * signal) : ["control", "patient"][signal],
    age: age + 2 * visit,
    sex,
    ...Object.fromEntries(
      measurements.map((measure, k) => [
        `x${k}`,
        random.uniform() < missingFraction ? null : measure(traits[k] + 0.2 * random.normal()),
      ]),
    ),
  }));
  const source = imageKind
    ? { volumes: rows.map(({ signal }) => simulateImage(imageKind, random, effect * signal)) }
    : { columns: ["x*", "age"] };
  return { samples, target: "outcome", sources: { source }, permutations: 0, validation: { folds: 2, repeats: 1 } };
}
