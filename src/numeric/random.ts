import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";

export interface Stream {
  /** In [0, 1). */
  uniform(): number;
  normal(): number;
  /** A whole number in [0, count). */
  below(count: number): number;
  /** Shuffles in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items;
}

/** MurmurHash3's 32-bit finaliser. */
function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

/**
 * The random stream that belongs to one piece of work, such as `stream(seed, "permutation", 17)`. It depends on
 * its name alone, so no order of threads, shards or restarts can change what it draws.
 */
export function stream(seed: number, ...name: (string | number)[]): Stream {
  const text = `${seed}/${name.join("/")}`;
  const state = [1, 2, 3, 4].map((lane) => {
    let hash = Math.imul(lane, 0x9e3779b9);
    for (let i = 0; i < text.length; i++) hash = scramble(hash + text.charCodeAt(i));
    return hash;
  });
  const generator = xoroshiro128plusFromState(state);
  const uniform = (): number => uniformFloat64(generator);
  const below = (count: number): number => uniformInt(generator, 0, count - 1);
  let spare: number | undefined;
  return {
    uniform,
    below,
    // Box & Muller (1958): each pair of uniform numbers gives two normal ones.
    normal() {
      const ready = spare;
      spare = undefined;
      if (ready !== undefined) return ready;
      const radius = Math.sqrt(-2 * Math.log(1 - uniform()));
      const angle = 2 * Math.PI * uniform();
      spare = radius * Math.sin(angle);
      return radius * Math.cos(angle);
    },
    // Fisher–Yates.
    shuffle(items) {
      for (let i = items.length - 1; i > 0; i--) {
        const j = below(i + 1);
        const held = items[i];
        items[i] = items[j];
        items[j] = held;
      }
      return items;
    },
  };
}
