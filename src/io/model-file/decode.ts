import { readFile } from "node:fs/promises";
import { InputError } from "../../problems.ts";
import type { TrainedModel } from "../../results/trained-model.ts";
import { checksumOf } from "../checksum.ts";
import { readingFile } from "../files.ts";
import { checkConsistency } from "./consistency.ts";
import { ARRAY_TYPES, type ArrayReference, DIGEST_BYTES, digestOf, MODEL_FORMAT, SIGNATURE } from "./encode.ts";
import { modelSchema } from "./schema.ts";

const MOST_BYTES = 2 ** 31 - 1;
const NEWLINE = 10;

/** Replaces each reference by its array. Distinct arrays may not overlap, so they never outgrow the file. */
function reviverOver(arrays: Uint8Array): (key: string, value: unknown) => unknown {
  const made = new Map<string, unknown>();
  let unclaimed = arrays.length;
  return (_, value) => {
    if (typeof value !== "object" || value === null || !("$array" in value)) return value;
    const { $array, offset, length } = value as ArrayReference;
    const key = `${$array} ${offset} ${length}`;
    if (made.has(key)) return made.get(key);
    const size = Object.hasOwn(ARRAY_TYPES, $array) ? length * ARRAY_TYPES[$array].BYTES_PER_ELEMENT : Number.NaN;
    unclaimed -= size;
    if (!(offset >= 0 && size >= 0 && offset + size <= arrays.length && unclaimed >= 0))
      throw new Error("an array lies outside the file");
    const values = new ARRAY_TYPES[$array](new Uint8Array(arrays.subarray(offset, offset + size)).buffer);
    for (let i = 0; i < values.length; i++)
      if (!Number.isFinite(values[i])) throw new Error("it holds a value that is no number");
    return made.set(key, values).get(key);
  };
}

export function decodeModel(contents: Uint8Array, file: string): TrainedModel {
  const bytes = Buffer.from(contents.buffer, contents.byteOffset, contents.byteLength);
  const refuse = (code: string, message: string, remedy: string): InputError =>
    new InputError({ code, file, message, remedy });
  const [firstLine, format] = bytes.toString("latin1", 0, 32).match(`^${SIGNATURE}(\\d+)\n`) ?? [];
  if (!firstLine)
    throw refuse(
      "not-a-model",
      "This is not a Brainfold model.",
      "Give the model.brainfold that `brainfold run` wrote.",
    );
  if (Number(format) > MODEL_FORMAT) {
    throw refuse(
      "newer-model",
      `The model has format ${format}, and this release reads up to ${MODEL_FORMAT}.`,
      "Update Brainfold.",
    );
  }
  try {
    const body = bytes.subarray(0, -DIGEST_BYTES);
    if (!bytes.subarray(-DIGEST_BYTES).equals(digestOf(body))) throw new Error("its checksum does not match");
    const end = body.indexOf(NEWLINE, firstLine.length);
    const parsed = modelSchema.safeParse(
      JSON.parse(body.toString("utf8", firstLine.length, end), reviverOver(body.subarray(end + 1))),
    );
    if (!parsed.success) throw new Error(`${parsed.error.issues[0].path.join(".")} is not valid`);
    checkConsistency(parsed.data);
    return parsed.data;
  } catch (error) {
    throw refuse(
      "damaged-model",
      `The model is damaged: ${(error as Error).message}.`,
      "Copy it again, as a binary file.",
    );
  }
}

/** Adds the checksum of the decoded bytes to `checksums`. */
export function readModelWithChecksum(file: string, checksums?: Record<string, string>): Promise<TrainedModel> {
  return readingFile(file, async (size) => {
    if (size > MOST_BYTES) throw new InputError({ code: "too-large", file, message: "A model file is at most 2 GiB." });
    const bytes = await readFile(file);
    if (checksums) checksums[file] = checksumOf(bytes);
    return decodeModel(bytes, file);
  });
}

/** Reads a `model.brainfold`. */
export const readModel = (file: string): Promise<TrainedModel> => readModelWithChecksum(file);
