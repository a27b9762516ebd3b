import { basename } from "node:path";

export type Entities = ReadonlyMap<string, string>;

/** A BIDS file name: `sub-01_task-faces_bold.nii.gz` has two entities, and the ending `bold.nii.gz`. */
export interface BidsName {
  entities: Entities;
  ending: string;
}

/** These are indices, which fMRIPrep has at times written without the raw data's leading zeros. */
const INDICES = ["run", "echo"];

export const withoutZeros = (label: string): string => label.replace(/^0+(?=\d+$)/, "");

/** Undefined for a name that does not follow BIDS. */
export function parseName(path: string): BidsName | undefined {
  const [, pairs, ending] = /^((?:[a-z]+-[^_.]+_)*)([a-zA-Z0-9]+\..+)$/.exec(basename(path)) ?? [];
  if (!ending) return undefined;
  const entities = [...pairs.matchAll(/([a-z]+)-([^_]+)_/g)].map(
    ([, key, label]) => [key, INDICES.includes(key) ? withoutZeros(label) : label] as const,
  );
  return { entities: new Map(entities), ending };
}

/** The inheritance principle: a file describes another if it has no entity that the other lacks or differs in. */
export function describes(general: Entities, data: Entities): boolean {
  return [...general].every(([key, label]) => data.get(key) === label);
}

/** The entities as a file name spells them, but for some. */
export const spell = (entities: Entities, without: readonly string[]): string =>
  [...entities].flatMap(([key, label]) => (without.includes(key) ? [] : `${key}-${label}`)).join("_");
