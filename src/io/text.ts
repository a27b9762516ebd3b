import { readFile } from "node:fs/promises";
import { InputError } from "../problems.ts";
import { checksumOf } from "./checksum.ts";
import { readingFile } from "./files.ts";

/** Removes a byte order mark. */
export function decodeUtf8(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const remedy = 'Save it as UTF-8 (in Excel, as "CSV UTF-8" or as .xlsx).';
    throw new InputError({ code: "not-utf-8", file, message: "The file is not UTF-8 text.", remedy });
  }
}

/** Adds the checksum of the returned bytes to `checksums`. */
export async function readBytes(
  file: string,
  mostMebibytes: number,
  checksums?: Record<string, string>,
): Promise<Buffer> {
  const bytes = await readingFile(file, (size) => {
    if (size <= mostMebibytes * 2 ** 20) return readFile(file);
    const message = `The file is past the limit of ${mostMebibytes} MiB.`;
    throw new InputError({ code: "file-too-large", file, message });
  });
  if (checksums) checksums[file] = checksumOf(bytes);
  return bytes;
}

export async function readText(
  file: string,
  mostMebibytes: number,
  checksums?: Record<string, string>,
): Promise<string> {
  return decodeUtf8(await readBytes(file, mostMebibytes, checksums), file);
}
