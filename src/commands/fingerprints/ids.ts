/**
 * Short hashes of the training subjects' ids. Ids can be guessed, so the hashes are cut until about one in 256 of all
 * other ids matches too. Saved models depend on every detail here.
 */
import { computeHash } from "./hash.ts";

const EVIDENCE_BITS = 8;

const hashId = (id: string, subjectCount: number): number =>
  computeHash(`id\t${id}`) % (subjectCount * 2 ** EVIDENCE_BITS);

/** One hash for each of the distinct `ids`, sorted so that their order tells nothing. */
export const hashIds = (ids: string[]): Float64Array => Float64Array.from(ids, (id) => hashId(id, ids.length)).sort();

/** For each of `ids`, whether its hash is among `hashes`. */
export function matchIds(ids: string[], hashes: Float64Array): boolean[] {
  const saved = new Set(hashes);
  return ids.map((id) => saved.has(hashId(id, hashes.length)));
}
