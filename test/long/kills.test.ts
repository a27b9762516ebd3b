import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { stream } from "../../src/numeric/random.ts";
import { brainfold, temporaryFolder } from "../support/cli.ts";
import { outputsOf, writeSmallStudy } from "../support/small-study.ts";

const KILLS = 20;
const study = writeSmallStudy(temporaryFolder(), { permutations: 200 });
let uninterrupted: Record<string, string>;
let milliseconds: number;

beforeAll(async () => {
  const out = temporaryFolder();
  const began = performance.now();
  expect((await brainfold(["run", study, "--out", out, "--jobs", "1"])).status).toBe(0);
  milliseconds = performance.now() - began;
  uninterrupted = outputsOf(out);
});

test.each([
  ["one thread", [["run", "--jobs", "1"]]],
  ["two threads", [["run", "--jobs", "2"]]],
  [
    "shards",
    [["run", "--shard", "1/2"], ["run", "--shard", "2/2"], ["merge"]].map((command) => [...command, "--jobs", "1"]),
  ],
])(`killed at ${KILLS} random moments, %s give the files of an uninterrupted run`, async (name, commands) => {
  // The moments fall anywhere in a whole run: start-up, permutations and writing.
  const random = stream(1, "kills", name);
  for (let kills = 0; kills < KILLS;) {
    const out = join(temporaryFolder(), "out");
    for (const command of commands)
      for (;;) {
        const moment = random.below(1000) / 1000;
        let timer: NodeJS.Timeout;
        const onSpawn = (child) => {
          if (kills < KILLS) timer = setTimeout(() => child.kill("SIGKILL"), moment * milliseconds);
        };
        const { status, signal, stderr } = await brainfold([...command, study, "--out", out], { onSpawn });
        clearTimeout(timer);
        if (signal !== "SIGKILL") {
          expect(status, stderr).toBe(0);
          break;
        }
        kills++;
        // Whatever is there is whole.
        const { "results.json": results = "{}", ...others } = outputsOf(out);
        JSON.parse(results);
        for (const path of ["predictions.tsv", "report.html"])
          if (path in others) expect(others[path]).toBe(uninterrupted[path]);
      }
    expect(outputsOf(out)).toEqual(uninterrupted);
  }
});
