import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { posix } from "node:path";

const MEBIBYTE = 2 ** 20;

/** The text of a file under /proc or /sys, or nothing where the system has no such file. */
export function readSystemFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** Unset and unlimited allowances read as NaN, zero or less. */
const tightest = (limits: number[]): number => Math.min(...limits.filter((limit) => limit > 0));

/** The folders of this process's control group and its ancestors, any of which can set a limit. */
function controlGroups(controller: string, read: typeof readSystemFile): string[] {
  return [...read("/proc/self/cgroup").matchAll(/^\d+:([^:]*):(\/.*)$/gm)]
    .filter(([, controllers]) => controllers === "" || controllers.split(",").includes(controller))
    .flatMap(([, controllers, path]) =>
      path.split("/").map((_, i, parts) => posix.join("/sys/fs/cgroup", controllers, ...parts.slice(0, i + 1))),
    );
}

/** The cores that this process may use, by its affinity, its control group (version 1 or 2) and its Slurm job. */
export function cpuAllowance(variables = process.env, read = readSystemFile): number {
  const quotas = controlGroups("cpu", read).map((group) => {
    const text =
      read(`${group}/cpu.max`) || `${read(`${group}/cpu.cfs_quota_us`)} ${read(`${group}/cpu.cfs_period_us`)}`;
    const [quota, period] = text.trim().split(/\s+/).map(Number);
    return Math.ceil(quota / period);
  });
  const slurm = Number(variables.SLURM_CPUS_PER_TASK ?? variables.SLURM_CPUS_ON_NODE);
  return tightest([availableParallelism(), slurm, ...quotas]);
}

/** The bytes that this process may use, by the machine, its control group and its Slurm job. */
export function memoryAllowance(variables = process.env, read = readSystemFile): number {
  const limits = controlGroups("memory", read).flatMap((group) =>
    // Above memory.high a process is not killed, but slowed to a crawl.
    ["max", "high", "limit_in_bytes"].map((name) => Number(read(`${group}/memory.${name}`))),
  );
  const perNode = Number(variables.SLURM_MEM_PER_NODE);
  const perCpus = Number(variables.SLURM_MEM_PER_CPU) * Number(variables.SLURM_CPUS_ON_NODE);
  return tightest([totalmem(), perNode * MEBIBYTE, perCpus * MEBIBYTE, ...limits]);
}
