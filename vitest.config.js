import { defineConfig } from "vitest/config";

const project = (name, include, testTimeout, others) => ({
  test: { name, include, testTimeout, hookTimeout: testTimeout, ...others },
});

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      project("unit", ["src/**/*.test.ts", "test/commands/**/*.test.ts"], 120_000),
      project("real-data", ["test/real-data/**/*.test.ts"], 600_000),
      project("browser", ["test/browser/**/*.test.ts"], 600_000),
      project("slurm", ["test/slurm/**/*.test.ts"], 600_000),
      // The moments of the kills are shares of one timed run, which another file's load would stretch.
      project("long", ["test/long/**/*.test.ts"], 1_800_000, { fileParallelism: false }),
    ],
  },
});
