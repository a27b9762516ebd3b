import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { execute, temporaryFolder } from "../../../test/support/cli.ts";
import { GATE, PREPARED, STARTED, type ToyContext, toyJob } from "../../../test/support/toy-jobs.ts";
import { InputError } from "../../problems.ts";
import { ThreadPool } from "./pool.ts";

const folder = temporaryFolder();
const bundling = { bundle: true, format: "esm", platform: "node" } as const;
buildSync({ ...bundling, entryPoints: ["test/support/toy-jobs.ts"], outfile: join(folder, "worker.mjs") });

function poolOf(threads) {
  const pool = new ThreadPool(pathToFileURL(join(folder, "worker.mjs")), threads);
  onTestFinished(() => pool.stop(new Error("The test has ended.")));
  return pool;
}
const toy = (special = {}): ToyContext => ({ counters: new Int32Array(new SharedArrayBuffer(12)), special });
const upTo = (length) => Array.from({ length }, (_, i) => i);
const squares = async (results) => (await Array.fromAsync(results)).map(({ square }) => square);

/** Runs a script that has a pool, in a process of its own. */
function script(body, nodeOptions = []) {
  const contents = `
    import { ThreadPool } from "./src/execution/threads/pool.ts";
    import { explainFailure } from "./src/execution/failure.ts";
    const pool = new ThreadPool(new URL("./worker.mjs", import.meta.url), 2);
    const map = (special) => pool.map({ name: "toy" }, { counters: new Int32Array(3), special }, [2, 3]);
    ${body}`;
  buildSync({ ...bundling, stdin: { contents, resolveDir: "." }, outfile: join(folder, "script.mjs") });
  return execute(process.execPath, [...nodeOptions, join(folder, "script.mjs")]);
}

test.each([1, 3])("every unit is evaluated once and yielded in order on %i threads", async (threads) => {
  const pool = poolOf(threads);
  for (const length of [0, 1, 2, 7, 20_000]) {
    const context = toy();
    expect(await squares(pool.map(toyJob, context, upTo(length)))).toEqual(upTo(length).map((i) => i * i));
    expect(context.counters[STARTED]).toBe(length);
  }
});

test("an idle thread takes the units that are queued behind a slow one", async () => {
  const pool = poolOf(2);
  // Unit 2 is first given to the thread that unit 0 blocks, and only unit 2 can unblock it.
  const results = await Array.fromAsync(pool.map(toyJob, toy({ 0: "wait", 2: "open" }), upTo(4)));
  expect(results[2].thread).not.toBe(results[0].thread);
});

test("several maps run at once, and one can be nested in another", async () => {
  const pool = poolOf(2);
  const context = toy({ 5: "wait", 6: "open" });
  const both = [[5], [6]].map((units) => squares(pool.map(toyJob, context, units)));
  expect(await Promise.all(both)).toEqual([[25], [36]]);
  for await (const { square } of pool.map(toyJob, context, upTo(40)))
    expect(await squares(pool.map(toyJob, context, [square]))).toEqual([square * square]);
});

test("a context that comes back is not prepared again, until many others have passed", async () => {
  const pool = poolOf(1);
  const context = toy();
  for (const each of [context, toy(), context]) await Array.fromAsync(pool.map(toyJob, each, [1, 2]));
  expect(context.counters[PREPARED]).toBe(1);
  for (const each of [toy(), toy(), toy(), context]) await Array.fromAsync(pool.map(toyJob, each, [1, 2]));
  expect(context.counters[PREPARED]).toBe(2);
});

test("threads do not run far ahead of a caller that is stuck", async () => {
  const context = toy();
  const results = poolOf(2).map(toyJob, context, upTo(1_000_000));
  await results.next();
  await sleep(200);
  expect(context.counters[STARTED]).toBeLessThan(500_000);
});

test("leaving the loop cancels the units that were sent but have not started", async () => {
  const pool = poolOf(1);
  const context = toy({ 1: "wait" });
  for await (const _ of pool.map(toyJob, context, upTo(100))) {
    await vi.waitUntil(() => context.counters[STARTED] === 2);
    break;
  }
  Atomics.store(context.counters, GATE, 1);
  Atomics.notify(context.counters, GATE);
  await Array.fromAsync(pool.map(toyJob, toy(), [1]));
  expect(context.counters[STARTED]).toBe(2);
});

test("the first unit's error arrives in its turn, with its class and fields, and the pool lives on", async () => {
  const pool = poolOf(2);
  let yielded = 0;
  const error = await (async () => {
    for await (const _ of pool.map(toyJob, toy({ 50: "refuse", 51: "throw" }), upTo(100))) yielded++;
  })().catch((thrown) => thrown);
  expect(yielded).toBe(50);
  expect(error).toBeInstanceOf(InputError);
  expect(error.problems).toEqual([{ code: "toy", message: "Refused.", file: "a.tsv", line: 3 }]);
  await expect(Array.fromAsync(pool.map(toyJob, toy({ 0: "throw" }), [0]))).rejects.toMatchObject({
    name: "RangeError",
    code: "ENOSPC",
  });
});

test("an unknown job or a context that cannot be cloned is an error, not a hang", async () => {
  const pool = poolOf(1);
  await expect(Array.fromAsync(pool.map({ ...toyJob, name: "other" }, toy(), [1]))).rejects.toThrow(
    "no job named other",
  );
  await expect(Array.fromAsync(pool.map(toyJob, toy({ 1: () => {} }), [1]))).rejects.toThrow("could not be cloned");
});

test.each([
  ["exit", "ended unexpectedly (status 7)"],
  ["crash", "JSON"],
])("a thread's %s fails the map", async (behaviour, message) => {
  await expect(Array.fromAsync(poolOf(2).map(toyJob, toy({ 3: behaviour }), upTo(9)))).rejects.toThrow(message);
});

test("stopping interrupts a unit that would never end", async () => {
  const pool = poolOf(1);
  const context = toy({ 0: "wait" });
  const results = Array.fromAsync(pool.map(toyJob, context, [0]));
  await vi.waitUntil(() => context.counters[STARTED] === 1, 30_000);
  pool.stop(new Error("Enough."));
  await expect(results).rejects.toThrow("Enough.");
  await expect(Array.fromAsync(pool.map(toyJob, context, [1]))).rejects.toThrow("Enough.");
});

test("a pool keeps its process alive while it works, and no longer", async () => {
  const ended = await script("for await (const { square } of map({})) console.log(square);");
  expect(ended).toMatchObject({ status: 0, stdout: "4\n9\n" });
});

test("a thread that runs out of memory gives a plain message", async () => {
  const body = `await map({ 2: "exhaust" }).next().catch((error) => console.log(explainFailure(error).message));`;
  expect((await script(body, ["--max-old-space-size=40"])).stdout).toMatch(/^Out of memory/);
});

test("a reply that arrives after `stop` leaves its thread keeping the process alive until it exits", async () => {
  const pool = poolOf(1);
  await squares(pool.map(toyJob, toy(), [1]));
  const context = toy();
  const pending = pool.map(toyJob, context, [2]).next();
  // Blocks this thread, so that the reply is still queued when the pool stops.
  while (!Atomics.load(context.counters, STARTED));
  Atomics.wait(context.counters, GATE, 0, 100);
  const unref = vi.spyOn(Worker.prototype, "unref");
  onTestFinished(() => unref.mockRestore());
  pool.stop(new Error("Stopped."));
  await Promise.all([expect(pending).rejects.toThrow("Stopped."), pool.waitForExit()]);
  expect(unref).not.toHaveBeenCalled();
});
