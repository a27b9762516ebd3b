import { expect, test } from "vitest";
import { fitAddressSpace, selectNodeFlags } from "./address-space.ts";

const GIB = 2 ** 30;

test("without a limit, or under an ample one, nothing changes", () => {
  expect(fitAddressSpace(64, Infinity, "")).toEqual({ workerCount: 64, freeBytes: Infinity });
  expect([selectNodeFlags(64, Infinity), selectNodeFlags(4, 100 * GIB)]).toEqual([[], []]);
  expect(fitAddressSpace(4, 100 * GIB, "").workerCount).toBe(4);
});

test("two memories of 8 GiB do not fit in 16 GiB, so a process with the trap handler starts no worker", () => {
  expect(fitAddressSpace(2, 16 * GIB, "").workerCount).toBe(0);
});

test.each([2, 4, 8, 16, 64])("under %i GiB, the selected flags keep all reservations within the limit", (limit) => {
  for (const threadCount of [4, 16, 128]) {
    const flags = selectNodeFlags(threadCount, limit * GIB).join(" ");
    const scratchBytes = Number(flags.split("=")[1]) * 2 ** 16;
    const { workerCount, freeBytes } = fitAddressSpace(threadCount, limit * GIB, flags);
    // A V8 isolate reserves 0.875 GiB: 512 MiB for code, and 384 MiB for its pointer tables.
    expect((workerCount + 1) * (0.875 * GIB + scratchBytes) + freeBytes).toBeLessThan(limit * GIB);
    expect(workerCount).toBeGreaterThanOrEqual(Math.min(threadCount, Math.floor(limit / 2) - 2));
  }
});
