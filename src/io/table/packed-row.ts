/** A row as one string, since a string for each cell would take gigabytes for a connectome. */
export interface PackedRow {
  text: string;
  ends: Uint32Array;
  line: number;
  /** 1 where a workbook or a record holds a number, whose text is then `String(value)`. */
  numberFlags?: Uint8Array;
}

export function packRow(cells: readonly string[], line: number, numberFlags?: Uint8Array): PackedRow {
  const ends = new Uint32Array(cells.length);
  let end = 0;
  for (let column = 0; column < cells.length; column++) ends[column] = end += cells[column].length;
  return { text: cells.join(""), ends, line, numberFlags };
}

export function getCell({ text, ends }: PackedRow, column: number): string {
  return column < ends.length ? text.slice(column ? ends[column - 1] : 0, ends[column]) : "";
}
