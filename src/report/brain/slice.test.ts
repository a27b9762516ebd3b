import { describe, expect, it } from "vitest";
import { blobAt, GRIDS, headAt, mapOf, volumeOf } from "../../../test/support/findings.ts";
import { boundsOf } from "./bounds.ts";
import { backgroundOf, overlayOf } from "./layers.ts";
import { slice } from "./slice.ts";

const PEAK = [-32, 16, 20];
const [cos, sin] = [4 * Math.cos(0.3), 4 * Math.sin(0.3)];
const oblique = {
  shape: [40, 40, 25],
  affine: [
    [-cos, sin, 0, 50],
    [sin, cos, 0, -90],
    [0, 0, 4, -40],
    [0, 0, 0, 1],
  ],
};

describe.each(Object.entries({ ...GRIDS, oblique }))("a map stored as %s", (name, grid) => {
  it.each([
    [0, 1, 2],
    [1, 0, 2],
    [2, 0, 1],
  ])("has its peak where it belongs in a cut across axis %i", (axis, across, up) => {
    // The second blob is weaker and lies in all three cuts' pictures, so a mirrored crop would move the peak.
    const overlay = overlayOf(mapOf(grid, (place) => blobAt(PEAK)(place) + 0.5 * blobAt([24, -40, -12])(place)));
    const { columns, rows, pixels } = slice(overlay, { axis, at: PEAK[axis] });
    const { low, high } = boundsOf(overlay.grid);
    const at = pixels.indexOf(Math.max(...pixels));
    const fromLeft = low[across] + (((at % columns) + 0.5) / columns) * (high[across] - low[across]);
    const fromTop = high[up] - ((Math.floor(at / columns) + 0.5) / rows) * (high[up] - low[up]);
    expect(Math.hypot(fromLeft - PEAK[across], fromTop - PEAK[up])).toBeLessThan(name === "oblique" ? 6 : 1e-9);
  });
});

it("codes the threshold as ±1 and the largest value as ±127, and leaves out the rest", () => {
  const grid = { ...GRIDS.RAS, shape: [7, 1, 1] };
  const data = Float32Array.of(0.7, -0.7, 0.69, Number.NaN, -2.7, 1.7, 0);
  const overlay = overlayOf({ volume: { grid, data }, threshold: 0.7, clusters: [] });
  expect([...new Int8Array(overlay.codes.buffer)]).toEqual([1, -1, 0, 0, -127, 64, 0]);
  expect(overlay.focus).toEqual([-44, -80, -40]);
});

it("has no overlay for a map of zeros", () => {
  expect(overlayOf(mapOf(GRIDS.RAS, () => 0))).toBeUndefined();
});

it("does not crop the background closer than a map that lies outside the head", () => {
  const overlay = overlayOf(mapOf(GRIDS.LAS, blobAt([48, 0, 0])));
  const leftHalf = volumeOf(GRIDS.SLA, (place) => (place[0] < 0 ? headAt(place) : Number.NaN));
  expect(boundsOf(backgroundOf(leftHalf, []).grid).high[0]).toBeLessThan(10);
  expect(boundsOf(backgroundOf(leftHalf, [overlay]).grid).high[0]).toBeGreaterThan(56);
});
