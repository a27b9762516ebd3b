import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { withEnvironment } from "../../commands/environment.ts";

const upTo = (length) => Array.from({ length }, (_, i) => i);
const awkward = (unit) => ({
  numbers: [unit / 3, Number.NaN, Infinity, -Infinity, -0, 5e-324],
  typed: Float32Array.of(unit / 7),
  text: `"\n${unit}`,
});
const journalsIn = (out) => globSync(".brainfold/checkpoints/**", { cwd: out, dot: true, absolute: true });

async function attempt(out, count, { key = "key", name = "job", take = Infinity, ...options } = {}) {
  const evaluated = [];
  const results = [];
  const job = { name, prepare: () => (unit) => evaluated.push(unit) && awkward(unit) };
  await withEnvironment({ out, ...options }, async ({ durable }) => {
    for await (const result of durable(key).map(job, null, upTo(count))) if (results.push(result) === take) break;
  });
  return { evaluated, results };
}

test("a stopped run continues, a finished one extends, and replayed values are exact", async () => {
  const out = temporaryFolder();
  expect((await attempt(out, 5, { take: 2 })).evaluated).toEqual([0, 1]);
  expect((await attempt(out, 5)).evaluated).toEqual([2, 3, 4]);
  expect(await attempt(out, 7)).toStrictEqual({ evaluated: [5, 6], results: upTo(7).map(awkward) });
  expect(await attempt(out, 3)).toStrictEqual({ evaluated: [], results: upTo(3).map(awkward) });
});

test("another key or job reuses nothing, and destroys nothing", async () => {
  const out = temporaryFolder();
  await attempt(out, 2);
  expect((await attempt(out, 2, { key: "other" })).evaluated).toEqual([0, 1]);
  expect((await attempt(out, 2, { name: "other" })).evaluated).toEqual([0, 1]);
  expect((await attempt(out, 2)).evaluated).toEqual([]);
});

test("a finished run removes the month-old checkpoints that it did not use, and a shard removes none", async () => {
  const out = temporaryFolder();
  for (const key of ["used", "stale"]) await attempt(out, 2, { key });
  const longAgo = new Date(Date.now() - 31 * 24 * 3600 * 1000);
  for (const journal of journalsIn(out)) utimesSync(dirname(journal), longAgo, longAgo);
  await attempt(out, 2, { key: "recent", shard: "1/1" });
  await attempt(out, 2, { key: "used" });
  const evaluated = [];
  for (const key of ["used", "recent", "stale"]) evaluated.push((await attempt(out, 2, { key })).evaluated.length);
  expect(evaluated).toEqual([0, 0, 2]);
});

test("a journal that is cut or damaged anywhere gives the same results", async () => {
  const original = temporaryFolder();
  await attempt(original, 3);
  const [file] = journalsIn(original);
  const bytes = readFileSync(file);
  for (let at = 0; at < bytes.length; at += 23)
    for (const damaged of [bytes.subarray(0, at), bytes.map((byte, i) => (i === at ? byte ^ 1 : byte))]) {
      for (const journal of journalsIn(original)) writeFileSync(journal, journal === file ? damaged : "");
      const { evaluated, results } = await attempt(original, 3);
      expect(results).toStrictEqual(upTo(3).map(awkward));
      expect(evaluated.length).toBeGreaterThan(0);
    }
});

test("results reach the disk while the next unit is still running", async () => {
  const out = temporaryFolder();
  const lines = () => readFileSync(journalsIn(out)[0], "utf8").trim().split("\n").length;
  const job = { name: "job", prepare: () => (unit) => unit < 2 || vi.waitUntil(() => lines() === 2, 30_000) };
  const results = await withEnvironment({ out }, ({ durable }) =>
    Array.fromAsync(durable("key").map(job, null, upTo(3))),
  );
  expect(results).toEqual([true, true, true]);
});

test("shards divide the units, and a merge evaluates nothing and names what it lacks", async () => {
  const out = temporaryFolder();
  const merging = { merging: true };
  await expect(attempt(out, 12, merging)).rejects.toThrow("No shard has run here");
  expect((await attempt(out, 12, { shard: "4/5" })).results).toEqual([3, 8].map(awkward));
  await attempt(out, 12, { shard: "1/5", take: 2 });
  // Shard 3 has no share of two units, but it may have one of a later stage.
  await expect(attempt(out, 2, merging)).rejects.toThrow("missing or unfinished: 2-3,5 of 5.");
  await expect(attempt(out, 12, merging)).rejects.toThrow("missing or unfinished: 1-3,5 of 5.");
  const rest = await Promise.all([1, 2, 3, 5].map((index) => attempt(out, 12, { shard: `${index}/5` })));
  expect(rest.map(({ evaluated }) => evaluated)).toEqual([[10], [1, 6, 11], [2, 7], [4, 9]]);
  expect(await attempt(out, 12, merging)).toStrictEqual({ evaluated: [], results: upTo(12).map(awkward) });
  await expect(attempt(out, 12, { ...merging, key: "changed" })).rejects.toThrow("No shard has run here");
});

test("without a folder the units are simply evaluated, and a shard is refused", async () => {
  expect((await attempt(false, 2)).evaluated).toEqual([0, 1]);
  await expect(attempt(false, 2, { shard: "1/2" })).rejects.toThrow("--out");
});
