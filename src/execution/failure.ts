import { errorCode } from "../io/files.ts";

/** The machine is at fault, not the input or the program: exit status 1, and the message says all. */
export class MachineError extends Error {
  override readonly name = "MachineError";
}

const OUT_OF_MEMORY = `Out of memory.
  Lower --jobs or --memory, raise any limit on virtual memory (ulimit -v), or use a larger machine.`;

/** Converts a failed system call or allocation into a MachineError. Other errors pass unchanged. */
export function explainFailure(error: unknown): unknown {
  const code = errorCode(error);
  if (code === "ENOSPC" || code === "EDQUOT" || code === "EFBIG") {
    const { path } = error as NodeJS.ErrnoException;
    const cause = `The disk is full, or its quota is used up${path ? ` (writing ${path})` : ""}.`;
    return new MachineError(`${cause}\n  Free some space and run the same command: finished work is kept.`, {
      cause: error,
    });
  }
  const allocation = error instanceof RangeError && /allocation failed|WebAssembly\.Memory/.test(error.message);
  if (allocation || code === "Z_MEM_ERROR" || code === "ERR_WORKER_OUT_OF_MEMORY")
    return new MachineError(OUT_OF_MEMORY, { cause: error });
  // The message of a failed system call names the cause and the path.
  if (error instanceof Error && "syscall" in error) return new MachineError(error.message, { cause: error });
  return error;
}
