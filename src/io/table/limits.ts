import { InputError } from "../../problems.ts";

const MIB = 2 ** 20;

const TABLE_LIMITS = {
  textBytes: 1536 * MIB,
  workbookBytes: 32 * MIB,
  unpackedBytes: 256 * MIB,
  workbookCells: 10_000_000,
  rows: 1_000_000,
  columns: 500_000,
  cells: 100_000_000,
};

export function refuseAbove(limit: keyof typeof TABLE_LIMITS, amount: number, file: string): void {
  const most = TABLE_LIMITS[limit];
  if (amount <= most) return;
  const unit = limit === "workbookCells" ? "cells, empty ones included" : limit;
  const size = limit.endsWith("Bytes")
    ? `${most / MIB} MiB${limit === "unpackedBytes" ? " unpacked" : ""}`
    : `${most.toLocaleString("en")} ${unit}`;
  const remedy = /^(workbook|unpacked)/.test(limit) ? "Save it as CSV." : "Split it into several tables.";
  throw new InputError({ code: "table-too-large", file, message: `The table is past the limit of ${size}.`, remedy });
}
