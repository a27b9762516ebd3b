import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { cliFile, execute, temporaryFolder } from "../support/cli.ts";

/** Runs an example against the build under test. */
function runExample(name) {
  const folder = temporaryFolder();
  const built = JSON.stringify(pathToFileURL(join(dirname(cliFile), "index.js")));
  writeFileSync(join(folder, "example.mjs"), readFileSync(`examples/${name}`, "utf8").replace('"brainfold"', built));
  return execute(process.execPath, ["example.mjs"], { cwd: folder });
}

test("the in-memory example finds its effect and sorts the new people", async () => {
  expect(await runExample("in-memory.js")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/p = 0.01\nlow: control\nhigh: patient\n$/),
  });
});

test("the example with files runs to its end", async () => {
  expect(await runExample("from-files.js")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^strongest cluster: \d+ voxels.*\n\d+ predictions\n$/),
  });
});
