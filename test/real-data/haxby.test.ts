import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { summariseMotion } from "../../src/fmri/motion.ts";
import { readTable } from "../../src/io/table/read.ts";
import { mean } from "../../src/numeric/vector.ts";
import { readConfounds } from "../../src/study/glm/confounds.ts";
import { readEvents } from "../../src/study/glm/events.ts";
import { haxbyBlocks, haxbyVolumes } from "../../validation/real/haxby.ts";
import { library, temporaryFolder } from "../support/cli.ts";

const data = (path) => join(process.env.BRAINFOLD_DATA, path);

test.each(["condition", "block-mean"])("Haxby's categories are decoded from each run's %s images", async (estimate) => {
  const { glm, run } = await library();
  const out = temporaryFolder();
  const [samples, bold, events, mask] = ["runs.tsv", "{bold_1slice}", "{events}", "masks/1slice.nii.gz"].map((path) =>
    data(`haxby2001/${path}`),
  );
  // These onsets seem to include the haemodynamic delay already, and stronger whitening amplifies that misfit.
  await glm({ samples, bold, events, mask, estimate, ...(estimate === "condition" && { noise: "ar1" }) }, { out });
  async function accuracy(where) {
    const study = {
      samples: "samples.tsv",
      where,
      target: "condition",
      sources: { slice: { images: "{image}" } },
      validation: { leave_out: "run" },
      permutations: 0,
    };
    writeFileSync(join(out, "study.yaml"), JSON.stringify(study));
    await run(join(out, "study.yaml"));
    return JSON.parse(readFileSync(join(out, "results/results.json"), "utf8")).models.slice.metrics.accuracy;
  }
  expect(await accuracy({ condition: ["face", "house"] })).toBeGreaterThan(0.9);
  expect(await accuracy()).toBeGreaterThan(0.3);
});

// The better of scikit-learn's tuned linear SVM and ridge, on the same folds.
test.each([
  ["face and house volumes", haxbyVolumes, 0.977],
  ["eight categories of block", haxbyBlocks, 0.479],
])("Haxby's %s are decoded within 0.02 of scikit-learn, or better", async (_, studyIn, theirs) => {
  const { models } = await (await library()).run({ ...(await studyIn(temporaryFolder())), permutations: 0 });
  expect(models.slice.metrics.balanced_accuracy).toBeGreaterThan(theirs - 0.02);
});

test.each([
  ["ds000030/sub-10159_task-stopsignal", 184, 128],
  ["ds009/sub-01_task-balloonanalogrisktask", 245, 200],
  ["ds000030/sub-10159_task-bart", 267],
  ["ds108/sub-01_task-Emotionregulation_run-01", 192],
])("the events of %s read as they are", async (name, scans, count) => {
  const file = data(`formats/bids/${name}_events.tsv`);
  const events = await readEvents(file, {}, { scans, tr: 2, sliceTimeRef: 0 }, () => {});
  expect(events.length).toBe(count ?? readFileSync(file, "utf8").trim().split("\n").length - 1);
});

test.each([
  "fmriprep/sub-10159_task-rest_desc-confounds_timeseries.tsv",
  "fmriprep/test_desc-confounds_regressors.tsv",
  "spm/rp_V0001.txt",
])("%s gives its motion", async (name) => {
  const table = await readTable(data(`formats/${name}`));
  const { motion, regressors } = await readConfounds(table.file, {}, table.length, () => {});
  expect(
    regressors
      .slice(0, 6)
      .map(({ name }) => name)
      .join(),
  ).toBe("trans_x,trans_y,trans_z,rot_x,rot_y,rot_z");
  // In nilearn's test table, two cells of framewise_displacement do not follow from the motion columns.
  if (name.includes("sub-10159"))
    expect(summariseMotion(motion).meanFd).toBeCloseTo(mean(table.numbers("framewise_displacement").slice(1)), 4);
});
