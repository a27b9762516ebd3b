import { expect, test } from "vitest";
import { reserve, resident, withScratch } from "./scratch.ts";

test("leased blocks stay until another lease comes, and a passing block until any other block", () => {
  const made = [];
  const keys = { a: {}, b: {}, c: {}, d: {} };
  const block = (name, lease) => resident(keys[name], () => made.push(name) && reserve(100), lease);
  const [first, second] = [{}, {}];
  const addresses = [block("a", first), block("b", first), block("c"), withScratch(() => reserve(100))];
  expect(addresses.slice(1).every((address, k) => address >= addresses[k] + 100)).toBe(true);
  for (const [name, lease] of [["c"], ["d"], ["a", first], ["c"], ["d", second], ["b", first]]) block(name, lease);
  expect(made.join("")).toBe("abcdcdb");
  expect(() => withScratch(() => block("a"))).toThrow("in use");
});
