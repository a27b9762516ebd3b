import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { stream } from "../../src/numeric/random.ts";
import { cliFile, execute, temporaryFolder } from "../support/cli.ts";
import { outputsOf } from "../support/small-study.ts";
import { TINY_GLM, TINY_STUDY, writeDocument, writeTinyInputs } from "../support/tiny-inputs.ts";

/** For each command. The manual's figures are for BRAINFOLD_FAULTS=50. */
const FAULT_COUNT = Number(process.env.BRAINFOLD_FAULTS ?? 5);
/** `edit` appends to an output file during the run, and `EPERM` fails a rename: both must be refused. */
const FAULT_KINDS = ["SIGKILL", "SIGINT", "edit", "EPERM", "SIGKILL"];
const EDIT_TEXT = "\nedited by the user";

const root = temporaryFolder();
const out = join(root, "out");
const templateDirectory = join(root, "template");

const toArguments = (command) => [...command.split(" "), "--out", out, ...(/^init/.test(command) ? [] : ["-j", "1"])];

function runCommand(command, fault) {
  const preload = fault ? ["--require", resolve("test/long/inject-fault.cjs")] : [];
  const env = { PATH: `${join(root, "bin")}:${process.env.PATH}`, FAULT: JSON.stringify({ ...fault, directory: out }) };
  return execute(process.execPath, [...preload, cliFile, ...toArguments(command)], { cwd: root, env });
}

async function runToSuccess(command, fault?) {
  const { status, stderr } = await runCommand(command, fault);
  expect(status, stderr).toBe(0);
}

function copyDirectory(source, destination) {
  rmSync(destination, { recursive: true, force: true });
  cpSync(source, destination, { recursive: true });
}

beforeAll(async () => {
  await writeTinyInputs(root);
  // The new analyses change some files, add some and remove some.
  for (const [name, settings] of Object.entries({ "": {}, "each-": { each: "site" } })) {
    writeDocument(root, `${name}old.yaml`, { ...TINY_STUDY, ...settings, select: "t-test" });
    const sources = { smoothed: { ...TINY_STUDY.sources.grey, smooth: 4 } };
    writeDocument(root, `${name}new.yaml`, { ...TINY_STUDY, ...settings, sources, seed: 2 });
  }
  writeDocument(root, "glm-old.yaml", { ...TINY_GLM, contrasts: { reward: "win - loss" } });
  writeDocument(root, "glm-new.yaml", { ...TINY_GLM, smooth: 4 });
  mkdirSync(join(root, "bin"));
  writeFileSync(join(root, "bin/sbatch"), "#!/bin/sh\necho 7\n", { mode: 0o755 });
  writeFileSync(join(root, "bin/squeue"), "#!/bin/sh\n", { mode: 0o755 });
  for (const name of ["old", "new"]) {
    await runToSuccess(`run ${name}.yaml`);
    cpSync(join(out, "model.brainfold"), join(root, `${name}.brainfold`));
  }
});

/** `old` and `new` are whole analyses. A `marked` directory may lack files, but not mix two analyses. */
function classifyFiles(files, oldFiles, newFiles) {
  if (isDeepStrictEqual(files, newFiles)) return "new";
  if (isDeepStrictEqual(files, oldFiles)) return "old";
  // Between its steps, a demo has new data beside old results.
  if ("INCOMPLETE-demo.txt" in files) return "marked";
  const paths = Object.keys(files).filter((path) => !path.startsWith("INCOMPLETE-"));
  if (![oldFiles, newFiles].some((whole) => paths.every((path) => files[path] === whole[path]))) return "mixed";
  return paths.length < Object.keys(files).length ? "marked" : "partial";
}

/** The indices of the logged mutations at which a fault of `kind` can be injected. */
function listCandidates(mutations, kind, isNearSwap) {
  const isVisible = ({ paths }) => paths.some((path) => !path.includes("/.brainfold"));
  const isCandidate = (mutation) => {
    if (kind === "edit") return mutation.name === "writeFile";
    if (kind === "EPERM") return mutation.name === "renameSync" && isVisible(mutation);
    return !isNearSwap || isVisible(mutation);
  };
  return [...mutations.keys()].filter((index) => isCandidate(mutations[index]));
}

test.each([
  ["run", ["run old.yaml"], "run new.yaml"],
  ["run with each", ["run each-old.yaml"], "run each-new.yaml"],
  ["merge", ["run old.yaml", "run new.yaml --shard 1/2", "run new.yaml --shard 2/2"], "merge new.yaml"],
  ["submit", ["run old.yaml"], "run new.yaml --executor slurm"],
  ["univariate", ["univariate old.yaml"], "univariate new.yaml"],
  ["univariate with each", ["univariate each-old.yaml"], "univariate each-new.yaml"],
  ["predict", ["predict old.brainfold old.yaml"], "predict new.brainfold new.yaml"],
  ["glm", ["glm glm-old.yaml"], "glm glm-new.yaml"],
  ["init", [], "init grey"],
  ["demo", ["demo severity"], "demo severity --seed 2"],
])(`after each of ${FAULT_COUNT} faults, %s leaves one whole analysis or a marker`, async (name, setup, command) => {
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out);
  for (const step of setup) await runToSuccess(step);
  const oldFiles = outputsOf(out);
  copyDirectory(out, templateDirectory);
  const logFile = join(temporaryFolder(), "mutations.jsonl");
  await runToSuccess(command, { logFile });
  const newFiles = outputsOf(out);
  const mutations = readFileSync(logFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const random = stream(1, "faults", name);
  const pickItem = (items) => items[random.below(items.length)];
  const outcomes = [];
  const markedDirectory = temporaryFolder();
  for (let faultIndex = 0; faultIndex < FAULT_COUNT; faultIndex++) {
    copyDirectory(templateDirectory, out);
    let kind = FAULT_KINDS[faultIndex % FAULT_KINDS.length];
    let candidates = listCandidates(mutations, kind, faultIndex === 0 || random.below(3) > 0);
    // `init` has no file to edit, and `submit` replaces only its own state.
    if (candidates.length === 0 || (kind === "edit" && setup.length === 0))
      [kind, candidates] = ["SIGKILL", [...mutations.keys()]];
    const editedPath = kind === "edit" ? pickItem(Object.keys(oldFiles).filter((path) => !/^data\//.test(path))) : "";
    const fault = { kind, index: pickItem(candidates), editedFile: join(out, editedPath), editText: EDIT_TEXT };
    const { status, signal, stderr } = await runCommand(command, fault);
    const files = outputsOf(out);
    const context = `${JSON.stringify(fault)}\n${stderr}`;
    if (kind === "SIGKILL") expect.soft(signal, context).toBe(kind);
    else if (kind !== "SIGINT") expect.soft(status, context).toBe(2);
    if (kind === "edit") {
      expect.soft(files[editedPath]?.endsWith(EDIT_TEXT), context).toBe(true);
      files[editedPath] = files[editedPath]?.replace(EDIT_TEXT, "");
    }
    const outcome = classifyFiles(files, oldFiles, newFiles);
    outcomes.push(outcome);
    const isRefusedWithoutChange = status === 2 && name !== "demo";
    expect
      .soft(status === 0 ? ["new"] : isRefusedWithoutChange ? ["old"] : ["old", "new", "marked"], context)
      .toContain(outcome);
    const submissionFile = join(out, ".brainfold/slurm/submission.json");
    if (existsSync(submissionFile)) JSON.parse(readFileSync(submissionFile, "utf8"));
    if (outcome === "marked" && kind === "SIGKILL") copyDirectory(out, markedDirectory);
  }
  const counts = Map.groupBy(outcomes.sort(), (outcome) => outcome);
  console.log(`${name}: ${[...counts].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ")}`);

  // `init` overwrites nothing, so it cannot be repeated once it has created a file.
  if (name === "init" || !existsSync(join(markedDirectory, ".brainfold"))) return;
  copyDirectory(markedDirectory, out);
  await runToSuccess(command);
  expect(classifyFiles(outputsOf(out), oldFiles, newFiles)).toBe("new");
});
