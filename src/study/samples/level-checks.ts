/** Refuses levels that may be two spellings of one value, or may stand for a missing value. */
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import { levelKey } from "./levels.ts";

/** Dashes, question marks and the like, and spreadsheet errors such as `#REF!`. */
const PLACEHOLDER = /^([\p{Pd}−?_.*/ ]+|#[A-Z/0]+[!?])$/u;
/** Each can be a category of a predictor, but is no class to predict. */
const UNKNOWN_CLASS = /^(unknown|unk|missing|tbd|pending|n\.d|n\/d|no data|not (available|known|recorded|assessed))$/;
/** A word that its initial abbreviates. A code such as `AB` or `III` is not one. */
const WORD = /^(yes|no|(?![ivx]+$)\p{L}{4,})$/u;
/** Such as `ADHD`, but not `MALE`. */
const ACRONYM = /^(?!MALE|LEFT)\p{Lu}{4}$/u;

/** The same for `non-responder`, `non responder` and `nonresponders`. */
const getSimilarityKey = (level: string): string =>
  levelKey(level)
    .replace(/(?<=\p{L})[ _-]+(?=[\p{L}\d])/gu, "")
    .replace(/(?<=\p{L}{4})s$/u, "");

/** Groups of levels that may be one value, such as `Aa` and `aa`, `1.1` and `1.10`, or `M` and `male`. */
export function findSimilarLevels(levels: readonly string[]): string[][] {
  const keys = new Set(levels.map(getSimilarityKey));
  const initials = [...keys].filter((key) => /^\p{L}$/u.test(key));
  const words = levels.filter((level) => WORD.test(levelKey(level))).map(levelKey);
  // In a series such as sites A, B and C, a letter abbreviates nothing.
  const areAbbreviations =
    initials.every((initial) => words.some((word) => word[0] === initial)) ||
    initials.every((initial) => /[mfynlr]/.test(initial));
  const groups = Map.groupBy(levels, (level) => {
    const key = getSimilarityKey(level);
    const isWord = WORD.test(levelKey(level)) && !ACRONYM.test(level);
    return areAbbreviations && isWord && keys.has(key[0]) ? key[0] : key;
  });
  return [...groups.values()].filter((group) => group.length > 1);
}

export function refuseSimilarLevels(inputs: Inputs, name: string, groups: readonly string[][], key: KeyPath): void {
  if (!groups.length) return;
  const listed = listSome(groups.map((group) => group.map((level) => `"${level}"`).join(" and ")));
  const message = `The column "${name}" has different levels that may be one value: ${listed}.`;
  inputs.refuseUnlessAllowed(key, "similar-levels", message, "Spell each value in one way.");
}

/** Does nothing for a numeric column. `key` is the setting that names the column. */
export function checkLevels(inputs: Inputs, { name, levels }: Column, key: KeyPath): void {
  if (!levels) return;
  refuseSimilarLevels(inputs, name, findSimilarLevels(levels), key);
  const isTarget = key[0] === "target";
  const hasSigns = levels.includes("+");
  const placeholders = levels
    .filter((level) => !(hasSigns && /^[\p{Pd}−]$/u.test(level)))
    .filter((level) => PLACEHOLDER.test(level) || (isTarget && UNKNOWN_CLASS.test(levelKey(level))))
    .map((level) => JSON.stringify(level));
  if (!placeholders.length) return;
  const message = `The column "${name}" has a ${isTarget ? "class" : "level"} that may stand for a missing value: ${listSome(placeholders)}.`;
  const remedy = `If it does, add \`missing_values: [${placeholders.join(", ")}]\`.`;
  inputs.refuseUnlessAllowed(key, "missing-value-code", message, remedy);
}
