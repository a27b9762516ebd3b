import { expect, test } from "vitest";
import { largestInBands } from "./largest.ts";
import { stream } from "./random.ts";
import { copyIn, withScratch } from "./scratch.ts";

const random = stream(1);
const shapes = {
  noise: () => random.normal(),
  "zeros of both signs": () => 0 * random.normal(),
  "a huge range": () => -(10 ** (8 * random.normal()) % 1e30),
  "many ties": () => random.below(4),
  "large values only where the sample falls": (i) => (i % 10 === 0 ? 1 + random.uniform() : 0),
};

test.each(Object.keys(shapes))("the bands are those of a stable sort: %s", (shape) => {
  for (const [length, counts] of [
    [1, [1]],
    [50, [1, 7, 50]],
    [20480, [3, 100, 3000]],
  ]) {
    const values = new Float32Array(length).map((_, i) => shapes[shape](i));
    const order = [...values.keys()].sort((a, b) => values[b] - values[a]);
    const expected = counts.map((count, k) => order.slice(counts[k - 1] ?? 0, count).sort((a, b) => a - b));
    expect(withScratch(() => largestInBands(copyIn(values), length, counts)).map((band) => [...band])).toEqual(
      expected,
    );
  }
});
