import { expect, test } from "vitest";
import { randomContrast } from "../../test/support/mutations.ts";
import { stream } from "../numeric/random.ts";
import { InputError } from "../problems.ts";
import { parseContrast } from "./contrast.ts";

const conditions = ["win", "loss", "go-left", "big win", "2back", "__proto__", "win-loss"];

test.each([
  [
    "(win + Loss) / 2 − go-left",
    [
      ["win", 0.5],
      ["loss", 0.5],
      ["go-left", -1],
    ],
  ],
  [
    "-2*big win+2back*1e-1",
    [
      ["big win", -2],
      ["2back", 0.1],
    ],
  ],
  [
    "'win-loss' - __proto__",
    [
      ["win-loss", 1],
      ["__proto__", -1],
    ],
  ],
])("%s has its weights", (text, weights) => expect([...parseContrast(text, conditions)]).toEqual(weights));

test.each([
  "",
  "3",
  "wins",
  "win -",
  "win * loss",
  "win + 1",
  "win / 0",
  "win - win",
  "(win",
  "win loss",
  "win-loss",
  "(".repeat(1e5),
])("faulty contrast %# is refused", (text) => expect(() => parseContrast(text, conditions)).toThrow(InputError));

test("10,000 random strings give finite weights of known conditions, or an InputError", () => {
  const random = stream(1, "contrasts");
  let accepted = 0;
  for (let i = 0; i < 10_000; i++) {
    const text = randomContrast(random, conditions);
    try {
      const weights = [...parseContrast(text, conditions)];
      expect(weights.every(([name, weight]) => conditions.includes(name) && Number.isFinite(weight))).toBe(true);
      accepted++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  expect(accepted).toBeGreaterThan(100);
});

test.each([
  ["('1' + '2') / 2 - '3'", { 1: 0.5, 2: 0.5, 3: -1 }],
  ["(1 + 2) / 2 - 3", { 1: 0.5, 2: 0.5, 3: -1 }],
  ["2 * '1' - '2' * 3", { 1: 2, 2: -3 }],
  ["1/2 * '3' - 0.5 * 1", { 3: 0.5, 1: -0.5 }],
])("with conditions named 1, 2 and 3, %s has its weights", (text, expected) =>
  expect(Object.fromEntries(parseContrast(text, ["1", "2", "3"]))).toEqual(expected),
);

test("a product of two numbers that both name conditions is refused", () =>
  expect(() => parseContrast("2 * 1 - 3", ["1", "2", "3"])).toThrow("in quotes"));
