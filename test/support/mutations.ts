// Seeded damage, for the quick fuzz tests and the long one.
import { gzipSync } from "node:zlib";
import { DIGEST_BYTES, digestOf } from "../../src/io/model-file/encode.ts";
import { imageBytes } from "./nifti.ts";

const oneOf = (random, values) => values[random.below(values.length)];

const WORDS = [0, -1, 0x7fffffff, 0x7fc00000, 0x7f800000, 0x7fff7fff, 1];

/** Changes a few of the first `reach` bytes in place, and sometimes cuts the end off. */
export function mutateBytes(random, bytes, reach = bytes.length) {
  for (let edits = 1 + random.below(6); edits > 0; edits--) {
    const at = random.below(Math.min(bytes.length, reach) - 4);
    if (random.below(2)) bytes[at] = random.below(256);
    else bytes.writeInt32LE(oneOf(random, WORDS), at & ~1);
  }
  return random.below(10) ? bytes : bytes.subarray(0, random.below(bytes.length));
}

const IMAGES = [
  {},
  { version: 2 },
  { sform: null, qform: { bcd: [0.1, 0.2, 0.3], offset: [1, 2, 3] } },
  { type: "Int16", littleEndian: false, shape: [5, 4, 1, 3] },
];

/** An image with a damaged header: plain, gzipped afterwards, or gzipped before. */
export function mutatedImage(random, round) {
  const mutate = (bytes) => mutateBytes(random, bytes, 544);
  const packings = [mutate, (bytes) => gzipSync(mutate(bytes)), (bytes) => mutate(gzipSync(bytes))];
  return packings[round % 3](imageBytes(IMAGES[round % 4]));
}

const JSON_VALUES = ["0", "-1", "1", "7", "1e9", "2.5", "1e999", "null", '"x"', "[]"];

/** A model file with one value of its header changed, and its checksum made to fit. */
export function mutateModel(random, file) {
  const text = file.subarray(0, -DIGEST_BYTES).toString("latin1");
  const tokens = [
    ...text.slice(0, text.indexOf("\n", 20)).matchAll(/(?<=[:,[])(-?[\d.e-]+|"\w+"(?!:)|\[[^[\]{}]*\])/g),
  ];
  const { index, 0: token } = oneOf(random, tokens);
  const body = Buffer.from(
    text.slice(0, index) + oneOf(random, JSON_VALUES) + text.slice(index + token.length),
    "latin1",
  );
  return Buffer.concat([body, digestOf(body)]);
}

const TOKENS = [
  ...JSON_VALUES,
  ..."\t\n\r ,;:\"'{}[]*&#-%\0é",
  "",
  "n/a",
  "__proto__",
  "constructor",
  "1,234",
  "1e-99",
];

/** Text in which a few words or marks have been replaced, by awkward ones or by others of its own. */
export function mutateText(random, text) {
  const pieces = text.match(/[\w.-]+|./gs);
  const words = pieces.filter((piece) => /\w/.test(piece));
  for (let edits = 1 + random.below(2); edits > 0; edits--) {
    const at = random.below(2) ? random.below(pieces.length) : pieces.indexOf(oneOf(random, words));
    pieces[Math.max(0, at)] = oneOf(random, random.below(3) ? TOKENS : words);
  }
  return pieces.join("");
}

/** A few conditions, operators and numbers, in any order. */
export function randomContrast(random, conditions) {
  const parts = [...conditions, ..."+-*/()  '`.e\0İ", "2", "0", "1e999"];
  return Array.from({ length: 1 + random.below(7) }, () => oneOf(random, parts)).join("");
}
