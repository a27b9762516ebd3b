import { fitAddressSpace } from "./address-space.ts";
import { cpuAllowance, memoryAllowance } from "./allowance.ts";
import { parseMemory, wholeNumber } from "./option-values.ts";

export interface Budget {
  threads: number;
  /** Equals `threads`, or is 0 where a limit on virtual memory leaves room for the main thread alone. */
  workerCount: number;
  /** The most bytes of features to hold in memory. */
  featureBytes: number;
  /** What each thread may keep between units. */
  cacheBytes: number;
}

export const MOST_THREADS = 1024;
/** A thread's own code, heap and scratch space. */
const THREAD_BYTES = 64 * 2 ** 20;
/** Other programs need room too. */
const SHARE_OF_ALLOWANCE = 0.8;
/** What these two leave is for the n × n matrices, and for garbage that has not been collected yet. */
const FEATURE_SHARE = 0.4;
const CACHE_SHARE = 0.2;

interface BudgetOptions {
  jobs?: number;
  memory?: number | string;
}

const getMemoryBytes = ({ memory }: BudgetOptions): number =>
  memory === undefined ? SHARE_OF_ALLOWANCE * memoryAllowance() : parseMemory(memory);

/** The number of threads to use if virtual memory is unlimited. */
export function selectThreadCount(options: BudgetOptions): number {
  if (options.jobs !== undefined) return wholeNumber("jobs", options.jobs, 1, MOST_THREADS);
  return Math.min(cpuAllowance(), Math.max(1, Math.floor(getMemoryBytes(options) / (4 * THREAD_BYTES))));
}

export function planBudget(options: BudgetOptions): Budget {
  const { workerCount, freeBytes } = fitAddressSpace(selectThreadCount(options));
  const threads = Math.max(1, workerCount);
  const bytes = Math.min(getMemoryBytes(options), freeBytes);
  const free = Math.max(0, bytes - (threads + 1) * THREAD_BYTES);
  return {
    threads,
    workerCount,
    featureBytes: Math.floor(FEATURE_SHARE * free),
    cacheBytes: Math.floor((CACHE_SHARE * free) / threads),
  };
}
