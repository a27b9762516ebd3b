import * as z from "zod/mini";
import type { Volume } from "../../image/types.ts";
import { oneOrList, optional, positive, text } from "../document/fields.ts";
import { inMemory, isVolume, names, table, where } from "./common.ts";
import { pipelineKeys } from "./pipeline.ts";

function isMatrix(value: unknown): boolean {
  const isRow = (row: ArrayLike<number>): boolean => typeof row === "object" && row?.length > 0;
  return Array.isArray(value) && value.length > 0 && value.every((row) => isRow(row) && row.length === value[0].length);
}

export const sourceSchema = z.strictObject({
  images: optional(
    oneOrList(text),
    "A path in which each `{column}` is filled in for each row. Without one, a 4D file with a volume for each row of the table. The images of a list are joined into one feature vector.",
  ),
  volumes: z.optional(
    inMemory<Volume[]>(
      (value) => Array.isArray(value) && value.every(isVolume),
      "volumes, each with a grid and a Float32Array that fills it",
    ),
  ),
  mask: optional(
    z.union([text, inMemory<Volume>(isVolume)]),
    "The voxels to use; the path may hold `{column}`. Default: those that are finite and non-zero in everyone.",
  ),
  smooth: optional(z.number().check(z.gte(0), z.lte(100)), "Gaussian smoothing: the FWHM in mm."),
  resample: optional(
    z.union([z.boolean(), z.enum(["first", "mask"]), positive]),
    "Resamples the images onto the first one's grid (`true` or `first`), the mask's, or cubic voxels of this many mm.",
  ),
  missing: optional(
    z.enum(["error", "skip"]),
    "With `skip`, a sample whose image does not exist stays in the study without this source.",
  ),
  table: optional(table, "A table of features, joined on the subject column and never on row order."),
  matrix: z.optional(inMemory<ArrayLike<number>[]>(isMatrix, "rows of numbers, all of one length")),
  columns: optional(
    oneOrList(text),
    "The features: columns of `table`, or else of the samples table. `*` stands for any text. Default: all of `table`.",
  ),
  exclude: optional(
    names,
    "Columns that are not features, although `columns` or `table` would take them. `*` stands for any text.",
  ),
  samples: optional(
    table,
    "The source's own table, with several training rows for a sample. `images` and `columns` then refer to it.",
  ),
  sheet: optional(text, "The sheet of `table` or `samples`, where that is a workbook with several."),
  subject: optional(
    text,
    "The column of `table` or `samples` that holds the ids, if its name differs from the study's.",
  ),
  where: optional(where, "Keeps only the rows of `table` or `samples` that have these values."),
  test_on: optional(
    z.literal("mean"),
    "A sample with several rows in `samples` is tested on their mean. This is the default.",
  ),
  ...pipelineKeys,
});
