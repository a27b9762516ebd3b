import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { stream } from "../../numeric/random.ts";
import { readConfounds } from "./confounds.ts";

const directory = temporaryFolder();
const random = stream(1, "motion");
/** Translations along x, y and z in mm, then rotations about them in radians. */
const PARAMETERS = Array.from({ length: 40 }, () =>
  [0.03, 0.03, 0.03, 4e-4, 4e-4, 4e-4].map((sd) => sd * random.normal()),
);
const toDegrees = (...angles) => angles.map((angle) => (angle * 180) / Math.PI);
const WRITERS = {
  spm: (row) => row,
  fsl: ([x, y, z, ...angles]) => [...angles, x, y, z],
  afni: ([x, y, z, pitch, yaw, roll]) => [...toDegrees(roll, pitch, yaw), z, x, y],
  afniIndexed: (row, scan) => [scan, ...WRITERS.afni(row), 20.5, 10.5],
  hcp: ([x, y, z, ...angles]) => [x, y, z, ...toDegrees(...angles), 0, 0, 0, 0, 0, 0],
};

function readMotionFile(name, writer, settings = {}) {
  const rows = PARAMETERS.map((row, scan) =>
    WRITERS[writer](row, scan)
      .map((value) => value.toFixed(10))
      .join(" "),
  );
  writeFileSync(join(directory, name), rows.join("\n"));
  return readConfounds(join(directory, name), settings, rows.length, () => {});
}

test.each([
  ["rp_run.txt", "spm", {}, 6],
  ["run.par", "fsl", {}, 6],
  ["dfile.r01.1D", "afni", {}, 6],
  ["motion.txt", "afniIndexed", { motion_order: "afni" }, 6],
  ["Movement_Regressors.txt", "hcp", {}, 12],
  ["rp_run.txt", "hcp", { rotation_unit: "degrees" }, 12],
])("%s in the layout %s with %j gives mm and radians", async (name, writer, settings, regressorCount) => {
  const { motion, regressors } = await readMotionFile(name, writer, settings);
  expectClose(motion.data, PARAMETERS.flat(), 1e-8);
  expect(regressors).toHaveLength(regressorCount);
});

test.each([
  ["afni", "fsl"],
  ["hcp", "spm"],
  ["fsl", "spm"],
  ["spm", "fsl"],
  ["spm", "hcp"],
  ["fsl", "afni"],
])("the layout %s under motion_order: %s is refused, unless rotation_unit is stated", async (writer, motion_order) => {
  await expect(readMotionFile("motion.txt", writer, { motion_order })).rejects.toThrow("rotation_unit");
  await expect(readMotionFile("motion.txt", writer, { motion_order, rotation_unit: "radians" })).resolves.toBeDefined();
});

test("a file whose name belies its unit gives regressors but no motion, unless a setting needs that", async () => {
  const { motion, regressors } = await readMotionFile("rp_run.txt", "fsl", {});
  expect([motion, regressors.length]).toEqual([undefined, 6]);
  await expect(readMotionFile("rp_run.txt", "fsl", { max_mean_fd: 0.5 })).rejects.toThrow("rotation_unit");
});
