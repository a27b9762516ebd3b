import { InputError } from "../problems.ts";

/** One of `count` equal parts of a run's work. `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** In the names of locks and checkpoints. */
export const partName = (shard?: Shard): string => (shard ? `${shard.index}-of-${shard.count}` : "whole");

export const MOST_SHARDS = 10_000;

export function badOption(option: string, value: unknown, remedy: string): InputError {
  return new InputError({ code: "bad-option", key: `--${option}`, message: `"${value}" will not do.`, remedy });
}

export function wholeNumber(option: string, value: number | string, least: number, most: number): number {
  const number = /^\d+$/.test(String(value)) ? Number(value) : Number.NaN;
  if (number >= least && number <= most) return number;
  throw badOption(option, value, `Give a whole number from ${least} to ${most}.`);
}

/** A number is bytes. Text needs a unit, since a bare 4000 means bytes to some tools and megabytes to Slurm. */
export function parseMemory(value: number | string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([KMGT])(?:i?B)?$/i.exec(String(value)) ?? [];
  const bytes = typeof value === "number" ? value : Number(amount) * 1024 ** (1 + "KMGT".indexOf(unit?.toUpperCase()));
  if (bytes >= 2 ** 28 && Number.isFinite(bytes)) return Math.floor(bytes);
  throw badOption("memory", value, "Give at least 256M, with its unit: 800M or 4G.");
}

export function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw badOption("shard", text, `Write it as 3/8 for the third of eight, from 1/8 to 8/8, in at most ${MOST_SHARDS}.`);
}
