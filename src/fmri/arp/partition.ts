// Tree-structured vector quantisation: the cell with the largest sum of squares along one axis is split at its mean.
import { argmax, indices } from "../../numeric/vector.ts";

export interface Cell {
  /** Indices of points, ascending. */
  members: Int32Array;
  centre: Float64Array;
}

interface Candidate extends Cell {
  splitAxis: number;
  /** The sum of squares along `splitAxis`, or 0 if the cell is narrow enough. */
  priority: number;
}

function createCandidate(axes: readonly Float64Array[], members: Int32Array, tolerance: number): Candidate {
  const [centre, priorities] = [new Float64Array(axes.length), new Float64Array(axes.length)];
  for (const [axis, values] of axes.entries()) {
    let [total, squares] = [0, 0];
    for (let i = 0; i < members.length; i++) {
      const value = values[members[i]];
      total += value;
      squares += value * value;
    }
    centre[axis] = total / members.length;
    squares -= total * centre[axis];
    if (squares > members.length * tolerance ** 2) priorities[axis] = squares;
  }
  const splitAxis = argmax(priorities);
  return { members, centre, splitAxis, priority: priorities[splitAxis] };
}

/**
 * `axes` holds each coordinate of all points. Splitting stops at `maxCellCount`, or when no cell has a standard
 * deviation above `tolerance` on any axis.
 */
export function partitionPoints(axes: readonly Float64Array[], maxCellCount: number, tolerance: number): Cell[] {
  const cells = [createCandidate(axes, indices(axes[0].length), tolerance)];
  while (cells.length < maxCellCount) {
    const index = argmax(cells.map(({ priority }) => priority));
    const { members, centre, splitAxis, priority } = cells[index];
    if (priority === 0) break;
    const halves = [true, false].map((side) => members.filter((i) => axes[splitAxis][i] < centre[splitAxis] === side));
    cells.splice(index, 1, ...halves.map((half) => createCandidate(axes, half, tolerance)));
  }
  return cells;
}
