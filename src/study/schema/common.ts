import * as z from "zod/mini";
import type { Volume } from "../../image/types.ts";
import { oneOrList, text } from "../document/fields.ts";
import { isPlainObject } from "../document/issues.ts";
import type { TableInput } from "../study.ts";

export const names = oneOrList(text, 0);
export const level = z.union([z.string(), z.number(), z.boolean()]);
export const where = z.record(z.string(), oneOrList(level));

/** Data that only a program can pass. The JSON Schema and the manual leave these forms out. */
export function inMemory<Value>(test: (value: unknown) => boolean, expected = ""): z.ZodMiniCustom<Value, Value> {
  return z.custom<Value>(test, { error: () => ({ message: expected }) });
}

export function isVolume(value: unknown): boolean {
  const { grid, data } = (value ?? {}) as Partial<Volume>;
  const isRow = (row: number[]): boolean => row?.length === 4 && row.every(Number.isFinite);
  const hasAffine = Array.isArray(grid?.affine) && grid.affine.length === 4 && grid.affine.every(isRow);
  return (
    hasAffine && data instanceof Float32Array && data.length === grid.shape?.[0] * grid.shape?.[1] * grid.shape?.[2]
  );
}

const isRecords = (value: unknown): boolean => Array.isArray(value) && value.every(isPlainObject);
export const table = z.union([text, inMemory<Exclude<TableInput, string>>(isRecords)]);
