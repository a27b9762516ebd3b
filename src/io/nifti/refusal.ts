import { InputError } from "../../problems.ts";

export function refuse(file: string, code: string, message: string, remedy?: string): never {
  throw new InputError({ code, file, message, remedy });
}

export function refuseDamaged(file: string, message: string): never {
  refuse(file, "image-damaged", message, "Copy or export the image again.");
}

export function refuseCutOff(file: string): never {
  refuse(file, "image-cut-off", "The file is cut off: it holds less than its header says.", "Copy it again.");
}

/** Throws zlib's errors as an `InputError`, and others as they are. */
export function refuseUnpacking(file: string, error: unknown): never {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "Z_BUF_ERROR") refuseCutOff(file);
  if (code === "Z_DATA_ERROR") refuseDamaged(file, `The compressed data are damaged (${message}).`);
  if (code === "ERR_BUFFER_TOO_LARGE") refuseOverlong(file);
  throw error;
}

export function refuseOverlong(file: string): never {
  refuseDamaged(file, "The file holds far more than its header says.");
}
