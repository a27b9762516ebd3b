import { readSystemFile } from "./allowance.ts";

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const WASM_PAGE_BYTES = 2 ** 16;
/** What Node and V8 reserve for the main thread and for each worker, mostly for code. Measured on x64 Linux. */
const MAIN_THREAD_BYTES = 1200 * MIB;
const WORKER_BYTES = 950 * MIB;
/** What V8 reserves for each thread's WebAssembly memory with the trap handler, and at most without it. */
const GUARDED_SCRATCH_BYTES = 8 * GIB;
const MAX_SCRATCH_BYTES = 4 * GIB;
/** Below this limit, Node disables the trap handler itself. */
const TRAP_HANDLER_MIN_LIMIT = 16 * GIB;
/** The thread count is reduced before the scratch memory of a thread falls below this. */
const MIN_SCRATCH_BYTES = 512 * MIB;
const MIN_FREE_BYTES = 256 * MIB;
const NO_TRAP_HANDLER_FLAG = "--disable-wasm-trap-handler";
const MAX_PAGES_FLAG = "--wasm-max-mem-pages";

/** The soft limit on virtual memory (`ulimit -v`), in bytes. Infinity if there is none, or outside Linux. */
export function readAddressSpaceLimit(): number {
  return Number(/^Max address space +(\d+)/m.exec(readSystemFile("/proc/self/limits"))?.[1] ?? Infinity);
}

/** The bytes of address space that each thread's WebAssembly memory takes, under Node's command-line `flags`. */
function getScratchReservation(limit: number, flags: string): number {
  if (limit >= TRAP_HANDLER_MIN_LIMIT && !flags.includes(NO_TRAP_HANDLER_FLAG)) return GUARDED_SCRATCH_BYTES;
  const pageCount = new RegExp(`${MAX_PAGES_FLAG}=(\\d+)`).exec(flags)?.[1];
  return pageCount ? Number(pageCount) * WASM_PAGE_BYTES : MAX_SCRATCH_BYTES;
}

/**
 * How many of `threadCount` workers fit under `limit`, possibly none, and the bytes that remain for data. V8 aborts the
 * process if it cannot reserve a worker's address space, so this has to be known in advance.
 */
export function fitAddressSpace(
  threadCount: number,
  limit = readAddressSpaceLimit(),
  flags = [...process.execArgv, process.env.NODE_OPTIONS].join(" "),
): { workerCount: number; freeBytes: number } {
  const scratchBytes = getScratchReservation(limit, flags);
  const heapBytes = Math.min(scratchBytes, GIB);
  const availableBytes = limit - MAIN_THREAD_BYTES - scratchBytes;
  const maxWorkerCount = Math.floor((availableBytes - heapBytes) / (WORKER_BYTES + scratchBytes + heapBytes));
  const workerCount = Math.max(0, Math.min(threadCount, maxWorkerCount));
  const freeBytes = Math.max(MIN_FREE_BYTES, availableBytes - workerCount * (WORKER_BYTES + scratchBytes));
  return { workerCount, freeBytes };
}

/**
 * Node's flags that fit `threadCount` workers under `limit`, by giving half of the unreserved address space to scratch
 * memory. There are none where the guard regions fit easily, since kernels are faster without explicit bounds checks.
 */
export function selectNodeFlags(threadCount: number, limit: number): string[] {
  if (2 * (threadCount + 1) * GUARDED_SCRATCH_BYTES <= limit) return [];
  const computeScratchBytes = (workerCount: number): number =>
    (limit - MAIN_THREAD_BYTES - workerCount * WORKER_BYTES) / (2 * (workerCount + 1));
  let workerCount = threadCount;
  while (workerCount > 0 && computeScratchBytes(workerCount) < MIN_SCRATCH_BYTES) workerCount--;
  const scratchBytes = Math.max(16 * MIB, Math.min(MAX_SCRATCH_BYTES, computeScratchBytes(workerCount)));
  return [NO_TRAP_HANDLER_FLAG, `${MAX_PAGES_FLAG}=${Math.floor(scratchBytes / WASM_PAGE_BYTES)}`];
}

/** Replaces this process with one that has the flags of `selectNodeFlags`, if it needs any: Node reads them only at start-up. */
export function restartIfAddressSpaceLimited(threadCount: number): void {
  if (process.execArgv.some((flag) => flag.startsWith(MAX_PAGES_FLAG))) return;
  const limit = readAddressSpaceLimit();
  const flags = selectNodeFlags(threadCount, limit);
  if (flags.length === 0) return;
  // glibc reserves 64 MiB for each malloc arena, and by default creates one for each of Node's helper threads too.
  const arenaCount = fitAddressSpace(threadCount, limit, flags.join(" ")).workerCount + 1;
  const env = { MALLOC_ARENA_MAX: String(arenaCount), ...process.env };
  process.execve?.(process.execPath, [process.execPath, ...process.execArgv, ...flags, ...process.argv.slice(1)], env);
}
