import { expect, test } from "vitest";
import { matrixFrom } from "../numeric/matrix.ts";
import { loneBadVolumes, repairing, summariseMotion } from "./motion.ts";

test("framewise displacement adds shifts to arcs of 50 mm, and over 1° is flagged", () => {
  const turn = (radians) =>
    summariseMotion(
      matrixFrom([
        [0, 0, 0, 0, 0, 0],
        [0.1, -0.2, 0, radians, 0, 0],
      ]),
    );
  expect(turn(0.01).meanFd).toBeCloseTo(0.8, 12);
  expect([turn(0.017).flagged, turn(0.018).flagged]).toEqual([false, true]);
});

test("a jerk is replaced by the mean of its neighbours, but a lasting move is not", () => {
  const shifts = [0, 3, 0.5, 0.5, 4, 4];
  const seen = [];
  const add = repairing(loneBadVolumes(matrixFrom(shifts.map((x) => [x, 0, 0, 0, 0, 0]))), (volume) =>
    seen.push(volume[0]),
  );
  const reused = new Float32Array(1);
  for (const shift of shifts) add(reused.fill(shift));
  expect(seen).toEqual([0, 0.25, 0.5, 0.5, 4, 4]);
});
