/** A samples × features matrix of float32, wherever it is held: in memory, on disk, or computed as it is read. */
export interface Features {
  readonly rows: number;
  readonly columns: number;
  /** Fills `into` with the values of one row, from column `first` on. */
  read(row: number, first: number, into: Float32Array): void;
  /** A whole row without a copy, where the matrix is in memory. */
  row?(row: number): Float32Array;
}

export function featuresInMemory(rows: readonly Float32Array[], columns: number): Features {
  return {
    rows: rows.length,
    columns,
    read: (row, first, into) =>
      into.set(into.length === columns ? rows[row] : rows[row].subarray(first, first + into.length)),
    row: (row) => rows[row],
  };
}

export function wholeRow(features: Features, row: number): Float32Array {
  if (features.row) return features.row(row);
  const values = new Float32Array(features.columns);
  features.read(row, 0, values);
  return values;
}

/** A copy in memory. */
export function copyFeatures(features: Features): Features {
  const { rows, columns } = features;
  const block = new Float32Array(rows * columns);
  const copies = Array.from({ length: rows }, (_, row) => block.subarray(row * columns, (row + 1) * columns));
  for (const [row, copy] of copies.entries()) features.read(row, 0, copy);
  return featuresInMemory(copies, columns);
}

/** Some columns, in ascending order, gathered as they are read. */
export function selectColumns(features: Features, columns: Int32Array): Features {
  let span = new Float32Array(0);
  return {
    rows: features.rows,
    columns: columns.length,
    read(row, first, into) {
      let values = features.row?.(row);
      const offset = values ? 0 : columns[first];
      if (!values) {
        const length = columns[first + into.length - 1] + 1 - offset;
        if (span.length < length) span = new Float32Array(length);
        values = span.subarray(0, length);
        features.read(row, offset, values);
      }
      for (let j = 0; j < into.length; j++) into[j] = values[columns[first + j] - offset];
    },
  };
}
