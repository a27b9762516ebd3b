import { InputError } from "../../problems.ts";
import { readText } from "../text.ts";

const MOST_MIB = 16;

/** For each field, its value and the file that set it last. */
export type Metadata = Map<string, { value: unknown; file: string }>;

/** `files` are JSON sidecars, from the most general to the most particular. */
export async function readMetadata(files: readonly string[]): Promise<Metadata> {
  const metadata: Metadata = new Map();
  for (const file of files) {
    const text = await readText(file, MOST_MIB);
    try {
      for (const [field, value] of Object.entries(JSON.parse(text))) metadata.set(field, { value, file });
    } catch (error) {
      const message = `This is not a JSON object: ${(error as Error).message}.`;
      throw new InputError({ code: "bad-json", file, message });
    }
  }
  return metadata;
}

/** A time, and the file that states it. */
export interface Claim {
  seconds: number;
  source: string;
}

export function secondsIn(metadata: Metadata, field: string): Claim | undefined {
  const { value, file = "" } = metadata.get(field) ?? {};
  if (value === undefined || value === null) return undefined;
  if (typeof value === "number") return { seconds: value, source: file };
  throw new InputError({ code: "not-a-number", file, message: `${field} is ${JSON.stringify(value)}, not a number.` });
}
