import { dot } from "../numeric/vector.ts";

/** The part of `vector` outside an orthonormal basis, at unit length. Undefined if only rounding error is left. */
export function orthonormalTo(basis: Float64Array[], vector: Float64Array): Float64Array | undefined {
  const rest = vector.slice();
  for (const axis of basis) {
    const coefficient = dot(axis, rest);
    for (let i = 0; i < rest.length; i++) rest[i] -= coefficient * axis[i];
  }
  const length = Math.sqrt(dot(rest, rest));
  return length > 1e-10 * Math.sqrt(dot(vector, vector)) ? rest.map((value) => value / length) : undefined;
}

/** Modified Gram–Schmidt, dropping each vector that the earlier ones explain. */
export function orthonormalBasis(vectors: Float64Array[]): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const vector of vectors) {
    const axis = orthonormalTo(basis, vector);
    if (axis) basis.push(axis);
  }
  return basis;
}
