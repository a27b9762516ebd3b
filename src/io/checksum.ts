import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

export interface Checksum {
  add(data: string | NodeJS.ArrayBufferView): void;
  /** `sha256:hex`, as `sha256sum` would print it. */
  finish(): string;
}

export function startChecksum(): Checksum {
  const hash = createHash("sha256");
  return { add: (data) => void hash.update(data), finish: () => `sha256:${hash.digest("hex")}` };
}

export function checksumOf(data: string | NodeJS.ArrayBufferView): string {
  const checksum = startChecksum();
  checksum.add(data);
  return checksum.finish();
}

export async function checksumOfFile(path: string): Promise<string> {
  const checksum = startChecksum();
  for await (const chunk of createReadStream(path)) checksum.add(chunk);
  return checksum.finish();
}
