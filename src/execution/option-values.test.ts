import { expect, test } from "vitest";
import { parseMemory, parseShard } from "./option-values.ts";

test.each(["1.5G", "1.5g", "1.5 GB", "1.5GiB", "1536M", 1.5 * 2 ** 30])("%s is one and a half gibibytes", (size) => {
  expect(parseMemory(size)).toBe(1_610_612_736);
});

test.each(["4000", "4000000000", "4", 4, "1M", "-4G", "G", "4,5G", "", Infinity])(
  "a memory of %j is refused",
  (size) => {
    expect(() => parseMemory(size)).toThrow("--memory");
  },
);

test("shards count from 1", () => {
  expect(parseShard("8/8")).toEqual({ index: 8, count: 8 });
  for (const text of ["0/8", "9/8", "3", "1/0", "a/b", "1/2/3", "1/99999"])
    expect(() => parseShard(text)).toThrow("--shard");
});
