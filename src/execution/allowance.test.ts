import { availableParallelism, totalmem } from "node:os";
import { expect, test } from "vitest";
import { cpuAllowance, memoryAllowance } from "./allowance.ts";

const system = (files) => (path) => files[path] ?? "";

test("without limits, the allowance is the machine", () => {
  const read = system({
    "/proc/self/cgroup": "1:cpu,cpuacct:/\n0::/a\n",
    "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
    "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "/sys/fs/cgroup/a/cpu.max": "max 100000\n",
    "/sys/fs/cgroup/a/memory.max": "max\n",
  });
  expect(cpuAllowance({}, read)).toBe(availableParallelism());
  expect(memoryAllowance({ SLURM_MEM_PER_NODE: "0" }, read)).toBe(totalmem());
});

test("a version 2 control group is limited by its ancestors", () => {
  const read = system({
    "/proc/self/cgroup": "0::/job/step\n",
    "/sys/fs/cgroup/job/cpu.max": "50000 100000\n",
    "/sys/fs/cgroup/job/memory.max": "1000000\n",
    "/sys/fs/cgroup/job/step/memory.max": "max\n",
  });
  expect([cpuAllowance({}, read), memoryAllowance({}, read)]).toEqual([1, 1_000_000]);
});

test("the soft limit of a login node counts", () => {
  const read = system({ "/proc/self/cgroup": "0::/user\n", "/sys/fs/cgroup/user/memory.high": "3000000\n" });
  expect(memoryAllowance({}, read)).toBe(3_000_000);
});

test("a container finds its version 1 limits at the root of the mount", () => {
  const read = system({
    "/proc/self/cgroup": "4:memory:/docker/abc\n1:cpu,cpuacct:/docker/abc\n",
    "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000\n",
    "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes": "2000000\n",
  });
  expect([cpuAllowance({}, read), memoryAllowance({}, read)]).toEqual([1, 2_000_000]);
});

test("a Slurm job's allowance holds where no control group enforces it", () => {
  const read = system({});
  expect(cpuAllowance({ SLURM_CPUS_PER_TASK: "1", SLURM_CPUS_ON_NODE: "8" }, read)).toBe(1);
  expect(cpuAllowance({ SLURM_CPUS_ON_NODE: "1" }, read)).toBe(1);
  expect(memoryAllowance({ SLURM_MEM_PER_NODE: "500" }, read)).toBe(500 * 2 ** 20);
  expect(memoryAllowance({ SLURM_MEM_PER_CPU: "100", SLURM_CPUS_ON_NODE: "3" }, read)).toBe(300 * 2 ** 20);
});
