import { expect, test } from "vitest";
import { countSignalVoxels, fillCensoredVolumes, findEmptyVolumes } from "./empty-volumes.ts";

const VOXEL_COUNT = 64 * 64 * 30;
const findIn = (volumes) => [...findEmptyVolumes(volumes.map(countSignalVoxels))];

test("a volume is empty where it is zero or NaN in most voxels, but not where it lacks an edge slice", () => {
  const createVolume = (value = 0, start = VOXEL_COUNT) => new Float32Array(VOXEL_COUNT).fill(100).fill(value, start);
  const damaged = [createVolume(0, 0), createVolume(Number.NaN, 0), createVolume(0, VOXEL_COUNT / 3)];
  expect(findIn([...damaged, createVolume(), createVolume(0, 64 * 64 * 29), createVolume()])).toEqual([0, 1, 2]);
});

test("a run that is masked to one voxel has only its all-zero volumes empty", () => {
  expect(findIn([5, 0, 7].map((value) => new Float32Array(VOXEL_COUNT).fill(value, 1, 2)))).toEqual([1]);
});

test("censored volumes are filled from their neighbours, even if each array is reused and overwritten", async () => {
  async function* generateVolumes() {
    const volume = new Float32Array(1);
    for (const value of [0, 1, 0, 0, 4, 5, 0]) yield volume.fill(value);
  }
  const values = [];
  for await (const volume of fillCensoredVolumes(generateVolumes(), Int32Array.of(0, 2, 3, 6), 7)) {
    values.push(volume[0]);
    volume.fill(-1);
  }
  expect(values).toEqual([1, 1, 4, 4, 4, 5, 5]);
});
