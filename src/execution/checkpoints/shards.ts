import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../io/files.ts";
import { InputError } from "../../problems.ts";
import { partName, type Shard } from "../option-values.ts";

/** Dealt in turn, so that a unit keeps its shard when a run is extended. */
const shardOf = (unit: number, count: number): number => (unit % count) + 1;

export const shardNumbers = (count: number): number[] => Array.from({ length: count }, (_, i) => i + 1);

export const unitsOfShard = (units: readonly number[], shard?: Shard): readonly number[] =>
  shard ? units.filter((unit) => shardOf(unit, shard.count) === shard.index) : units;

/** Ascending whole numbers as Slurm writes them: 1-3,7. */
export function formatRanges(numbers: readonly number[]): string {
  const firsts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
  const lasts = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
  return firsts.map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`)).join(",");
}

const finishedMark = (shard: Shard): string => `${partName(shard)}.finished`;

/** Records beside a stage's journals that a shard has been through this stage and all the others. */
export function markFinished(journals: string, shard: Shard): void {
  mkdirSync(journals, { recursive: true });
  writeFileSync(join(journals, finishedMark(shard)), "");
}

/** A merge has met units that no shard has finished. */
export class MissingShards extends InputError {
  /** The shards to run again, were the work divided into `count`. */
  readonly lacking: (count: number) => number[];

  constructor(folder: string, journals: string, units: readonly number[]) {
    const names = new Set(namesIn(journals));
    function lacking(count: number): number[] {
      const short = new Set(units.map((unit) => shardOf(unit, count)));
      return shardNumbers(count).filter((index) => short.has(index) || !names.has(finishedMark({ index, count })));
    }
    // The work may have been divided in several ways, and completing any one will do.
    const counts = new Set([...names].flatMap((name) => /^\d+-of-(\d+)\./.exec(name)?.[1] ?? []).map(Number));
    const choices = [...counts].map((count) => `${formatRanges(lacking(count))} of ${count}`);
    super({
      code: "missing-shards",
      file: folder,
      message:
        counts.size > 0
          ? `These shards are missing or unfinished: ${choices.join("; or ")}.`
          : "No shard has run here with these inputs and settings.",
      remedy: "Run them with the same --out and --permutations and merge again, or finish here with `brainfold run`.",
    });
    this.lacking = lacking;
  }
}
