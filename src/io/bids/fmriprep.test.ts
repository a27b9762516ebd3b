import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { readImageHeader } from "../nifti/read.ts";
import { findRuns } from "./fmriprep.ts";

/** Empty files, each in the folder that its name implies. */
function tree(derived, raw = []) {
  const root = temporaryFolder();
  const place = (top, name) => {
    const above = name.match(/(?:sub|ses)-[^_]+/g);
    const path = join(top, ...(above ? [...above, "func"] : []), name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "");
  };
  for (const name of derived) place(join(root, "derivatives"), name);
  for (const name of raw) place(root, name);
  const find = (query = {}) => findRuns({ root, derivatives: join(root, "derivatives"), ...query });
  return { root, find, names: (query) => find(query).runs.map(({ bold }) => basename(bold)) };
}

const BOLD = "desc-preproc_bold.nii.gz";
const filesOf = ({ bold, mask, confounds, events }) =>
  [bold, mask, confounds, events].map((path) => path && basename(path));

test.each([
  ["1.0", "bold_space-MNI_preproc.nii.gz", "bold_space-MNI_brainmask.nii.gz", "bold_confounds.tsv"],
  ["1.5", `space-MNI_${BOLD}`, "space-MNI_desc-brain_mask.nii.gz", "desc-confounds_regressors.tsv"],
  ["23", `space-MNI_res-2_${BOLD}`, "space-MNI_res-2_desc-brain_mask.nii.gz", "desc-confounds_timeseries.tsv"],
])("the files of fMRIPrep %s are told from the others beside them", (_, ...endings) => {
  const others = [
    "bold_space-MNI_variant-smoothAROMAnonaggr_preproc.nii.gz",
    "bold_space-T1w_preproc.nii.gz",
    "space-MNI_desc-smoothAROMAnonaggr_bold.nii.gz",
    "space-MNI_res-2_boldref.nii.gz",
    "space-fsLR_den-91k_bold.dtseries.nii",
    "space-T1w_desc-brain_mask.nii.gz",
    "desc-brain_mask.nii.gz",
    "desc-confounds_timeseries.json",
    endings[0].replace(".gz", ""),
  ];
  const named = (ending) => `sub-01_task-t_run-1_${ending}`;
  const { find } = tree([...endings, ...others].map(named), ["sub-01_task-t_run-01_events.tsv"]);
  expect(find({ space: "MNI" }).runs.map(filesOf)).toEqual([
    [...endings.map(named), "sub-01_task-t_run-01_events.tsv"],
  ]);
});

test("a run that git-annex has not fetched is named, not skipped", async () => {
  const { root, find } = tree([`sub-01_task-t_run-1_${BOLD}`]);
  symlinkSync("../../.git/annex/objects/x", join(root, `derivatives/sub-01/func/sub-01_task-t_run-2_${BOLD}`));
  await expect(readImageHeader(find().runs[1].bold)).rejects.toThrow(/run-2.*datalad get/s);
});

test.each([
  ["rec", ["task-t_rec-nordic_space-MNI", "task-t_space-MNI"], "nordic"],
  ["cohort", ["task-t_space-Child_cohort-1", "task-t_space-Child_cohort-2"], "1"],
  ["echo", ["task-t_echo-1_space-MNI", "task-t_echo-2_space-MNI"], "1"],
  ["res", ["task-t_space-MNI_res-02", "task-t_space-MNI_res-01"], "2"],
])("two versions of one run that differ in %s are never two runs", (entity, versions, label) => {
  const files = versions.map((version) => `sub-01_${version}_${BOLD}`);
  const { names } = tree(files);
  expect(names).toThrow(`Set bids.${entity} to one of`);
  expect(names({ [entity]: label })).toEqual([files[0]]);
});

test("people may differ in their reconstruction, and runs in their direction", () => {
  const stems = ["sub-1_task-t_rec-a_dir-AP", "sub-1_task-t_rec-a_dir-PA", "sub-2_task-t_dir-AP_run-02"];
  const { runs } = tree(stems.map((stem) => `${stem}_${BOLD}`)).find();
  expect(runs.map(({ run }) => run)).toEqual(["dir-AP", "dir-PA", "dir-AP_run-2"]);
});

test("a combined multi-echo series finds the raw files of its first echo's magnitude", () => {
  const raw = [
    "echo-1_part-mag_bold.json",
    "echo-1_part-phase_bold.json",
    "echo-2_part-mag_bold.json",
    "echo-1_events.tsv",
  ];
  const derived = [`echo-1_${BOLD}`, `echo-2_${BOLD}`, `space-MNI_${BOLD}`, "part-mag_desc-confounds_timeseries.tsv"];
  const named = (ending) => `sub-01_ses-a_task-t_${ending}`;
  const { runs } = tree(derived.map(named), raw.map(named)).find();
  expect(runs.map(filesOf)).toEqual([[named(derived[2]), undefined, named(derived[3]), named(raw[3])]]);
  expect(runs[0].rawSidecars.map((path) => basename(path))).toEqual([named(raw[0])]);
});

test("a run's only echo is its series", () => {
  const files = [`sub-1_task-t_echo-1_space-MNI_${BOLD}`, `sub-2_task-t_space-MNI_${BOLD}`];
  expect(tree(files).names()).toEqual(files);
});

test("events are inherited, but never another run's confounds or mask", () => {
  const derived = [`acq-fast_${BOLD}`, BOLD, "desc-brain_mask.nii.gz", "desc-confounds_timeseries.tsv"];
  const { find } = tree(
    derived.map((ending) => `sub-01_task-t_${ending}`),
    ["task-t_events.tsv", "task-u_events.tsv"],
  );
  expect(find({ acq: "fast" }).runs.map(filesOf)).toEqual([
    [`sub-01_task-t_acq-fast_${BOLD}`, undefined, undefined, "task-t_events.tsv"],
  ]);
});

test("a run without a series in the chosen space is listed, unless it is excluded", () => {
  const files = ["sub-1_task-t_run-1_space-MNI", "sub-1_task-t_run-2_space-T1w", "sub-10_task-t_run-1_space-MNI"];
  const { find } = tree(files.map((stem) => `${stem}_${BOLD}`));
  expect(find({ space: "MNI" }).lacking).toEqual(["sub-1_task-t_run-2"]);
  expect(find({ exclude: ["sub-1_run-02"] })).toMatchObject({ runs: { length: 2 }, lacking: [] });
  expect(find({ exclude: ["sub-1"] }).runs.map(({ subject }) => subject)).toEqual(["sub-10"]);
  expect(() => find({ exclude: ["10"] })).toThrow('No run matches "10"');
  expect(() => find({ exclude: ["task-t"] })).toThrow("leaves no run");
});

test("a folder with no finished series says so, and a mask of no task is no second task", () => {
  expect(tree([]).find).toThrow("No file here");
  expect(() => tree(["sub-1_task-t_desc-brain_mask.nii.gz"]).find({ space: "MNI" })).toThrow("--level full");
  expect(tree([`sub-1_task-t_${BOLD}`, "sub-1_desc-brain_mask.nii.gz"]).names()).toHaveLength(1);
});

test("a series in its own space takes the mask that fMRIPrep 26 labels space-run", () => {
  const names = [BOLD, "space-run_desc-brain_mask.nii.gz", "space-T1w_desc-brain_mask.nii.gz"].map(
    (ending) => `sub-01_task-t_${ending}`,
  );
  expect(basename(tree(names).find().runs[0].mask)).toBe(names[1]);
});

test("outputs in the stated directory come before those of an older fMRIPrep in its subdirectory", () => {
  const name = `sub-01_task-t_${BOLD}`;
  const { root, find } = tree([name]);
  mkdirSync(join(root, "derivatives/fmriprep/sub-01/func"), { recursive: true });
  writeFileSync(join(root, "derivatives/fmriprep/sub-01/func", name), "");
  expect(find().runs.map(({ bold }) => bold)).toEqual([join(root, "derivatives/sub-01/func", name)]);
});
