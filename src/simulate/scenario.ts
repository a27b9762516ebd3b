import type { Tissue } from "./brain.ts";
import type { Site } from "./sites.ts";

/** A person, or one of their samples, by column. */
export type Row = Record<string, string | number>;

/** A difference that is planted, in standard deviations of the noise. */
export interface Influence {
  size: number;
  /** Only where each of these columns has one of these values. The hidden `subtype` is 1, 2 or 3. */
  where?: Record<string, (string | number)[]>;
  /** In proportion to the person's hidden trait, a standard normal score, which ties images to clinical columns. */
  byTrait?: boolean;
}

export interface Effect extends Influence {
  site: Site;
}

export interface ImageScenario {
  /** A map of a tissue's density. Otherwise a map of activation, which is 0 on average. */
  tissue?: Tissue;
  effects?: Effect[];
  /** This many images for each person, in a table of their own. */
  blocks?: number;
}

export interface ColumnScenario {
  mean: number;
  sd: number;
  influences?: Influence[];
  /** Turns the number into one of two words: the second above `mean`. */
  words?: [string, string];
  /** Known only for these people. */
  where?: Influence["where"];
}

/** What is simulated for one recipe. */
export interface Scenario {
  /** With two groups, people come in pairs of the same age and sex. */
  groups: string[];
  perGroup: number;
  ages?: [youngest: number, oldest: number];
  columns?: Record<string, ColumnScenario>;
  /** Gives `samples.tsv`, with a row for each person and condition, or for each of their trials. */
  conditions?: string[];
  trials?: { runs: number; perRun: number };
  voxelMm?: number;
  images?: Record<string, ImageScenario>;
  /** One fMRI run a person, with events of each condition. An effect's `where` may name the `condition`. */
  bold?: { tr: number; volumes: number; conditions: string[]; effects: Effect[] };
}

export function applies(where: Influence["where"], row: Row): boolean {
  return Object.entries(where ?? {}).every(([column, values]) => values.includes(row[column]));
}

export function amountOf({ size, where, byTrait }: Influence, row: Row): number {
  return applies(where, row) ? size * (byTrait ? Number(row.trait) : 1) : 0;
}
