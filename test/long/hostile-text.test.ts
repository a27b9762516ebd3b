import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseXml } from "@rgrove/parse-xml";
import { expect, test } from "vitest";
import { formatTsv } from "../../src/io/table/format.ts";
import { readTable } from "../../src/io/table/read.ts";
import { brainfold, temporaryFolder } from "../support/cli.ts";
import { writeImage } from "../support/nifti.ts";
import { noise, range } from "../support/plan.ts";
import { outputsOf } from "../support/small-study.ts";

const TAG = "</script><planted a=\"'>&";
const SHELL = "$(touch planted);`touch planted`\n#SBATCH --planted";
const TEXTS = [`=1+1${TAG}`, "../../planted", "__proto__", SHELL, "constructor", "@planted\t\u001b[2J"];
const ids = range(36, (i) => (i < TEXTS.length ? TEXTS[i] : `${TEXTS[i % TEXTS.length]} ${i}`));
const [subject, target, site] = ["=id", "@group", "-site"].map((name) => name + TAG);

/** Simulated people whose ids, classes, sites and columns are all hostile, in a folder inside another. */
function hostileStudy(settings) {
  const parent = temporaryFolder();
  const values = noise(1, 36, TEXTS.length + 60, (i) => 5 + (i % 3));
  const rows = ids.map((id, i) => {
    writeImage(join(parent, `${i}.nii`), { values: values[i].slice(TEXTS.length) });
    return [id, TEXTS[i % 3], TEXTS[i < 18 ? 1 : 3], `${i}.nii`, ...values[i].slice(0, TEXTS.length)];
  });
  writeFileSync(join(parent, "people.tsv"), formatTsv([subject, target, site, "image", ...TEXTS], rows));
  const sources = { table: { columns: TEXTS }, grey: { images: "{image}" } };
  const study = { title: TAG, samples: "people.tsv", subject, target, sources, permutations: 3, ...settings };
  writeFileSync(join(parent, "study.yaml"), JSON.stringify(study));
  return { parent, study: join(parent, "study.yaml"), out: join(parent, "a/b/out") };
}

async function expectText({ parent, out }, args) {
  const { status, stdout, stderr } = await brainfold([...args, "--out", out, "--jobs", "1"], { cwd: parent });
  expect(status, stderr).toBe(0);
  expect(stdout + stderr).not.toContain("\u001b");
  expect([readdirSync(join(parent, "a")), readdirSync(join(parent, "a/b"))]).toEqual([["b"], ["out"]]);
  expect(readdirSync(parent)).not.toContain("planted");
  for (const path of Object.keys(outputsOf(out))) {
    expect(path).toMatch(/^[\w+][\w.+/-]*$/);
    const text = readFileSync(join(out, path), "utf8");
    if (/\.(html|svg)$/.test(path)) expect(text.includes("<planted"), path).toBe(false);
    if (path.endsWith(".svg")) parseXml(text);
    if (path.endsWith(".tsv")) expect(text, path).not.toMatch(/(^|\t)"?([=@]|-site)/m);
  }
  expect(Object.values(outputsOf(out)).join().includes("&lt;planted")).toBe(true);
}

test.each([
  ["one model", { harmonise: site, report_by: site, confounds: TEXTS[2], relate: TEXTS[0] }],
  ["a tree", { combine: { method: "tree", columns: TEXTS[0] }, select: "f-test" }],
  ["pairs of classes", { model: { type: "lda", classes: "pairwise" } }],
])("hostile ids, labels and columns stay text through run and predict: %s", async (_, settings) => {
  const trained = hostileStudy({ validation: { folds: 3, repeats: 1 }, ...settings });
  await expectText(trained, ["run", trained.study]);
  const predictions = await readTable(join(trained.out, "predictions.tsv"));
  expect(new Set(predictions.text(subject))).toEqual(new Set(ids));
  expect(new Set(predictions.text("observed"))).toEqual(new Set(TEXTS.slice(0, 3)));
  const features = (await readTable(join(trained.out, "features.tsv"))).text("feature");
  expect(TEXTS.filter((name) => !features.some((feature) => feature.startsWith(name)))).toEqual([]);

  const other = hostileStudy({});
  await expectText(other, ["predict", join(trained.out, "model.brainfold"), other.study]);
});

test.each(["run", "univariate"])("hostile values of `each` make folders inside the output of %s", async (command) => {
  const made = hostileStudy({ each: site, where: { [target]: [TEXTS[0], TEXTS[2]] } });
  await expectText(made, [command, made.study]);
});

test("no text of a study reaches Slurm or a job script", async () => {
  const { parent, study, out } = hostileStudy({ each: site });
  const bin = temporaryFolder();
  const stubs = { squeue: "", sbatch: `printf '%s\\n' "$@" >> "${bin}/arguments"; echo 1` };
  for (const [name, body] of Object.entries(stubs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  const env = { PATH: bin + delimiter + process.env.PATH };
  const { status, stderr } = await brainfold(["run", study, "--out", out, "--executor", "slurm"], { cwd: parent, env });
  expect(status, stderr).toBe(0);
  const files = Object.entries(outputsOf(join(out, ".brainfold/slurm"))).filter(([path]) => !path.endsWith(".json"));
  const texts = [readFileSync(join(bin, "arguments"), "utf8"), ...files.map(([, text]) => text)];
  expect(texts.join()).toContain("#!");
  expect(texts.join()).not.toContain("planted");
});
