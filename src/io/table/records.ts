import { packRow } from "./packed-row.ts";
import { Table } from "./table.ts";

/** A table in memory: one object for each row. */
export type Records = Record<string, string | number | boolean | null | undefined>[];

export function cellText(value: unknown): string {
  if (value instanceof Date) return value.toJSON()?.replace("T00:00:00.000Z", "") ?? "";
  return String(value ?? "").trim();
}

/** Typed numbers need no inference of the decimal mark. */
export function flagNumbers(values: readonly unknown[]): Uint8Array {
  const flags = new Uint8Array(values.length);
  for (let column = 0; column < values.length; column++) flags[column] = Number(Number.isFinite(values[column]));
  return flags;
}

/** `label` stands for the file in messages, and a record's position for its line. */
export function tableOfRecords(records: Readonly<Records>, label: string): Table {
  const names = new Set<string>();
  for (const record of records) for (const name of Object.keys(record)) names.add(name);
  const header = [...names];
  const rows = records.map((record, index) => {
    const values = header.map((name) => (Object.hasOwn(record, name) ? record[name] : undefined));
    return packRow(values.map(cellText), index + 1, flagNumbers(values));
  });
  return new Table(label, header, rows);
}
