import type { Grid } from "../image/types.ts";
import { HIDDEN_COLUMNS } from "./people.ts";
import type { Row } from "./scenario.ts";

export type SimulatedFile =
  | { path: string; image: { grid: Grid; data: Float32Array | Uint8Array; timeStep?: number } }
  | { path: string; header: string[]; rows: Row[string][][] };

export function tableFile(path: string, rows: Row[]): SimulatedFile {
  const header = Object.keys(rows[0]).filter((column) => !HIDDEN_COLUMNS.includes(column));
  return { path, header, rows: rows.map((row) => header.map((column) => row[column])) };
}
