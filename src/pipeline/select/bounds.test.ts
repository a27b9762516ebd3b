import { expect, test } from "vitest";
import { stream } from "../../numeric/random.ts";
import { copyIn, int32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import { indices } from "../../numeric/vector.ts";
import { listWithin, renewKeys, startBounds } from "./bounds.wasm.ts";

test.each([1e-30, 1e-9, 1, 1e15])("a packed bound is never above the exact one, with lengths up to %d", (longest) => {
  const [count, before, moved] = [4000, 0.5, 0.125];
  const random = stream(1, "bounds");
  // The shortest lie below the range of the packed lengths.
  const lengths = new Float32Array(count).map((_, j) => longest * 2 ** (-20 * (j / count)));
  const scores = lengths.map((length) => -((length * random.uniform()) ** 2));
  const exact = Array.from(scores, (score, j) => Math.sqrt(-score) - moved * lengths[j]);
  withScratch(() => {
    const [words, list, table] = [copyIn(lengths), copyIn(indices(count)), reserve(256)];
    const shortest = startBounds(words, count);
    renewKeys(words, shortest, list, copyIn(scores), count, before, 0);
    for (const limit of [0, 1e-3 * longest, 0.1 * longest]) {
      const listed = new Set(int32sAt(list, listWithin(list, table, words, shortest, count, before + moved, limit)));
      for (const [j, bound] of exact.entries()) {
        if (bound <= limit) expect(listed.has(j)).toBe(true);
        if (bound > limit + 0.01 * lengths[j] + 1e-5 * longest) expect(listed.has(j)).toBe(false);
      }
    }
  });
});
