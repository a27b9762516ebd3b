import { createHash } from "node:crypto";
import { existsSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "../io/files.ts";
import { readSystemFile } from "./allowance.ts";

/** When a process started, which tells it from a later one with the same id: proc(5), fields 3 and 22. */
function startOf(pid: number): string {
  const stat = readSystemFile(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" ? "ended" : (fields[19] ?? "0");
}

/** Process ids mean the same only on one host, in one container, between two boots. */
function machine(): string {
  const container = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : "";
  const boot = readSystemFile("/proc/sys/kernel/random/boot_id");
  return createHash("sha256").update(`${hostname()} ${container} ${boot}`).digest("hex").slice(0, 12);
}

/** Names this process among all machines, in characters fit for a file name. */
export const processTag = (): string => `${machine()}-${process.pid}-${startOf(process.pid)}`;

export function processState(tag: string): "running" | "ended" | "elsewhere" {
  const [place, pid, start] = tag.split("-");
  if (place !== machine()) return "elsewhere";
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    // Another user's process may be hidden from /proc.
    return errorCode(error) === "EPERM" ? "running" : "ended";
  }
  return startOf(Number(pid)) === start ? "running" : "ended";
}
