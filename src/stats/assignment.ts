import type { Matrix } from "../numeric/matrix.ts";

/**
 * Gives each row its own column at the least total cost, by shortest augmenting paths (Kuhn 1955; Jonker & Volgenant
 * 1987), in O(rows² × columns). Costs are finite, and there are at least as many columns as rows.
 */
export function solveAssignment({ rows, columns, data }: Matrix): Int32Array {
  const [rowPrice, columnPrice] = [new Float64Array(rows), new Float64Array(columns)];
  const [columnOfRow, rowOfColumn] = [new Int32Array(rows).fill(-1), new Int32Array(columns).fill(-1)];
  const [distance, reachedFrom, settled] = [
    new Float64Array(columns),
    new Int32Array(columns),
    new Uint8Array(columns),
  ];
  for (let start = 0; start < rows; start++) {
    distance.fill(Number.POSITIVE_INFINITY);
    settled.fill(0);
    let end = -1;
    // Dijkstra's search on the reduced costs, until it reaches a free column.
    for (let row = start, travelled = 0; row >= 0; row = rowOfColumn[end], travelled = distance[end]) {
      end = -1;
      for (let j = 0; j < columns; j++) {
        if (settled[j]) continue;
        const through = travelled + data[row * columns + j] - rowPrice[row] - columnPrice[j];
        if (through < distance[j]) {
          distance[j] = through;
          reachedFrom[j] = row;
        }
        if (
          end < 0 ||
          distance[j] < distance[end] ||
          (distance[j] === distance[end] && rowOfColumn[j] < 0 && rowOfColumn[end] >= 0)
        )
          end = j;
      }
      settled[end] = 1;
    }
    rowPrice[start] += distance[end];
    for (let j = 0; j < columns; j++) {
      if (!settled[j] || j === end) continue;
      rowPrice[rowOfColumn[j]] += distance[end] - distance[j];
      columnPrice[j] -= distance[end] - distance[j];
    }
    for (let column = end; column >= 0;) {
      const row = reachedFrom[column];
      rowOfColumn[column] = row;
      [columnOfRow[row], column] = [column, columnOfRow[row]];
    }
  }
  return columnOfRow;
}
