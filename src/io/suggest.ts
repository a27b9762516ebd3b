import { distance } from "fastest-levenshtein";

/** A name without its case, spaces, hyphens and underscores. */
export const bare = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** The candidate that a slip of the hand, or a shortening, could have turned into `name`. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = bare(name);
  let best: string | undefined;
  let least = Math.min(4, Math.max(1, Math.floor(wanted.length / 2.5))) + 0.75;
  for (const candidate of candidates) {
    const other = bare(candidate);
    const [short, long] = wanted.length < other.length ? [wanted, other] : [other, wanted];
    const isShortened = short.length >= 3 && long.startsWith(short);
    const isShuffled = short.length === long.length && [...short].sort().join() === [...long].sort().join();
    const edits = Math.min(distance(wanted, other), isShortened || isShuffled ? 1.5 : Number.POSITIVE_INFINITY);
    if (edits < least && edits < short.length) [best, least] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const match = closest(name, candidates);
  return match === undefined ? undefined : `Did you mean "${match}"?`;
}

/** `a, b, c and 4 more`. */
export function listSome(items: readonly (string | number)[], most = 8): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
