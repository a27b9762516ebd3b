/** Simulated people for the stored models. They come from a formula, so that no change to the generator moves them. */
export function storedPeople(first: number, count: number) {
  const wobble = (person: number, k: number) => Math.sin(1 + person * (k + 1.7) + k * k);
  const grid = {
    shape: [4, 3, 3],
    affine: [
      [3, 0, 0, 0],
      [0, 3, 0, 0],
      [0, 0, 3, 0],
      [0, 0, 0, 1],
    ],
  };
  const people = Array.from({ length: count }, (_, i) => first + i);
  const samples = people.map((person) => ({
    participant_id: `p${person}`,
    group: person % 2 ? "patient" : "control",
    stage: ["early", "middle", "late"][person % 3],
    severity: 10 + 3 * (person % 2) + 2 * wobble(person, 1),
    age: 40 + 15 * wobble(person, 2),
    // Nobody below 100 is from the third site, or has a misplaced decimal point.
    site: person >= 108 ? "c" : "ab"[(person >> 1) % 2],
    iq: (person === 101 ? 10 : 1) * (100 - 6 * (person % 2) + 8 * wobble(person, 3)),
    speed: person % 7 === 4 ? null : (person % 3) + wobble(person, 4),
    hand: "LRRRR"[person % 5],
  }));
  const volumes = people.map((person) => ({
    grid,
    data: Float32Array.from(
      { length: 36 },
      (_, voxel) => 5 + wobble(person, 5 + voxel) + (voxel < 8 ? person % 2 : 0) / 2,
    ),
  }));
  return { samples, sources: { grey: { volumes }, clinic: { columns: ["iq", "speed", "hand"] } } };
}
