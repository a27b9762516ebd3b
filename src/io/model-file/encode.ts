import { createHash } from "node:crypto";
import type { TrainedModel } from "../../results/trained-model.ts";

/**
 * The file is a first line that names the format, a line of JSON, the arrays that the JSON points to, and a SHA-256
 * of all that. Arrays are little-endian. Nothing in it is ever executed.
 */
export const SIGNATURE = "brainfold model ";
export const MODEL_FORMAT = 2;
export const DIGEST_BYTES = 32;

export const ARRAY_TYPES = { float32: Float32Array, float64: Float64Array, int32: Int32Array };

/** What stands in the JSON for an array. `offset` is in bytes from the first array. */
export interface ArrayReference {
  $array: keyof typeof ARRAY_TYPES;
  offset: number;
  length: number;
}

export const digestOf = (bytes: Uint8Array): Uint8Array => createHash("sha256").update(bytes).digest();

export function encodeModel(model: TrainedModel): Uint8Array {
  const arrays: Uint8Array[] = [];
  // A combined model shares its sources' arrays, and sources share masks.
  const references = new Map<unknown, ArrayReference>();
  let offset = 0;
  const header = JSON.stringify(model, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    const [type, { BYTES_PER_ELEMENT }] = Object.entries(ARRAY_TYPES).find(([, kind]) => value instanceof kind) as [
      ArrayReference["$array"],
      { BYTES_PER_ELEMENT: number },
    ];
    if (!references.has(value)) {
      references.set(value, { $array: type, offset, length: value.byteLength / BYTES_PER_ELEMENT });
      arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      offset += value.byteLength;
    }
    return references.get(value);
  });
  const file = Buffer.concat([
    Buffer.from(`${SIGNATURE}${MODEL_FORMAT}\n${header}\n`),
    ...arrays,
    Buffer.alloc(DIGEST_BYTES),
  ]);
  file.set(digestOf(file.subarray(0, -DIGEST_BYTES)), file.length - DIGEST_BYTES);
  return file;
}
