import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { processTag } from "../processes.ts";
import { FolderLock } from "./lock.ts";

async function locked(folder, options = {}) {
  const lock = new FolderLock(folder, { note: () => {}, ...options });
  await lock.acquire();
  return lock;
}

function leftBy(tag, secondsAgo) {
  const folder = temporaryFolder();
  const file = join(folder, ".brainfold/locks", `whole.${tag}.x`);
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, "process 1 on node7");
  utimesSync(file, 0, Date.now() / 1000 - secondsAgo);
  return { folder, file };
}

test("two runs cannot share a folder, but one can follow the other", async () => {
  const folder = temporaryFolder();
  const first = await locked(folder);
  await expect(locked(folder)).rejects.toThrow(`Another run is using this folder (process ${process.pid}`);
  await expect(locked(folder, { shard: { index: 1, count: 2 } })).rejects.toThrow("Another run");
  first.release();
  (await locked(folder)).release();
  expect(readdirSync(join(folder, ".brainfold/locks"))).toEqual([]);
});

test("different shards share a folder, but not with their twin or a whole run", async () => {
  const folder = temporaryFolder();
  for (const index of [1, 2]) await locked(folder, { shard: { index, count: 2 } });
  await expect(locked(folder, { shard: { index: 2, count: 2 } })).rejects.toThrow("Another run");
  await expect(locked(folder)).rejects.toThrow("Another run");
});

test("a dead run's lock is taken over even when its process id is in use again", async () => {
  const { folder } = leftBy(`${processTag()}9`, 0);
  await locked(folder);
  expect(readdirSync(join(folder, ".brainfold/locks"))).toHaveLength(1);
});

test("a suspended run on this machine keeps its lock", async () => {
  await expect(locked(leftBy(processTag(), 9999).folder)).rejects.toThrow("Another run");
});

test("another machine's lock holds while it beats, and lapses when it stays silent", async () => {
  const live = leftBy("elsewhere-1-1", 2);
  const beat = () => writeFileSync(live.file, "process 1 on node7");
  await expect(locked(live.folder, { note: beat })).rejects.toThrow("process 1 on node7");
  const { folder } = leftBy("elsewhere-1-1", 89.7);
  await locked(folder);
  expect(readdirSync(join(folder, ".brainfold/locks"))).toHaveLength(1);
});

test("a run notices that it has lost its lock", async () => {
  const folder = temporaryFolder();
  const lock = await locked(folder);
  rmSync(join(folder, ".brainfold"), { recursive: true });
  expect(() => lock.assertHeld()).toThrow("taken over");
});
