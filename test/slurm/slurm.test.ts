import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { brainfold, execute, temporaryFolder } from "../support/cli.ts";
import { isPermuting, outputsOf, writeSmallStudy } from "../support/small-study.ts";

const HOSTILE = 'it\'s "$(touch planted)" `touch planted`; %a %j \n#SBATCH --hold';
const parent = temporaryFolder();
mkdirSync(join(parent, HOSTILE));
const study = writeSmallStudy(join(parent, HOSTILE), { permutations: 900 });
const patiently = { timeout: 120_000, interval: 50 };
let local: Record<string, string>;

beforeAll(async () => {
  if (!process.env.SLURM_CONF?.includes("brainfold-slurm"))
    throw new Error("These tests submit and cancel jobs: run them on their own cluster, with `npm run test:slurm`.");
  const out = temporaryFolder();
  expect((await brainfold(["run", study, "--out", out])).status).toBe(0);
  local = outputsOf(out);
});

const submit = (out, ...options) =>
  brainfold(["run", study, "--out", out, "--executor", "slurm", "--shards", "3", ...options], { cwd: parent });
const emptyQueue = () =>
  vi.waitUntil(async () => (await execute("squeue", ["--noheader"])).stdout === "", { ...patiently, interval: 500 });
const logOf = (out, name) => readFileSync(join(out, ".brainfold/slurm", `${name}.log`), "utf8");
const timesDone = (out) => [1, 2, 3].map((shard) => logOf(out, `shard-${shard}`).split("is done").length - 1);

async function cancelSecondTask(out, { stdout }, ...options) {
  await vi.waitUntil(() => isPermuting(out, "2-of-3"), patiently);
  await execute("scancel", [...options, `${/as job (\d+)/.exec(stdout)[1]}_2`]);
}

test("a cancelled task alone is resubmitted, and the files are those of a local run, under hostile paths", async () => {
  const out = join(parent, HOSTILE, "out");
  const queued = await submit(out, "--partition", "main", "--time", "7", "--memory", "1G");
  expect(queued.status, queued.stderr).toBe(0);
  await cancelSecondTask(out, queued);
  const asked = await execute("squeue", ["--noheader", "--format=%P %l %m %c"]);
  expect(new Set(asked.stdout.trim().split("\n"))).toEqual(new Set(["main 7:00 1G 1"]));
  await emptyQueue();

  expect(logOf(out, "merge")).toContain("Queued shards 2 as");
  expect(logOf(out, "shard-2")).toContain("Continuing");
  expect(timesDone(out)).toEqual([1, 1, 1]);
  expect(outputsOf(out)).toEqual(local);
  expect(readdirSync(parent, { recursive: true }).filter((path) => path.endsWith("/planted"))).toEqual([]);
  expect(readdirSync(parent)).toEqual([HOSTILE]);
});

test("without retries the merge names a killed task, and the same command queues only that", async () => {
  // With a backslash in its path, Slurm gives all tasks one log.
  const out = join(temporaryFolder(), "a\\b %j");
  const queued = await submit(out, "--retries", "0");
  await cancelSecondTask(out, queued, "--full", "--signal=KILL");
  expect(await submit(out)).toMatchObject({ status: 2, stderr: expect.stringMatching(/still waiting|Another run/) });
  await emptyQueue();
  expect(logOf(out, "merge")).toContain("unfinished: 2 of 3");

  expect((await submit(out)).stdout).toContain("Queued shards 2 as");
  await emptyQueue();
  expect(logOf(out, "shard-%a").match(/is done/g)).toHaveLength(3);
  expect(outputsOf(out)).toEqual(local);
});

test("a bad study or request is refused with status 2, and queues nothing", async () => {
  const folder = temporaryFolder();
  const bad = await brainfold(["run", writeSmallStudy(folder, { target: "absent" }), "--executor", "slurm"]);
  expect(bad.status).toBe(2);
  const refused = await submit(join(folder, "results"), "--partition", HOSTILE);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("Slurm refused") });
  const tooMany = await submit(join(folder, "results"), "--shards", "1001");
  expect(tooMany).toMatchObject({ status: 2, stderr: expect.stringContaining("MaxArraySize") });
  expect(existsSync(join(folder, "results"))).toBe(false);
  expect((await execute("squeue", ["--noheader"])).stdout).toBe("");
});
