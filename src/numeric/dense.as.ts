// Float64 kernels on row-major matrices whose sides are multiples of 4. Addresses and strides are in bytes.
// All rest on one 4 × 4 tile of outer products, which needs no sums across lanes.

import { addMultiple, sumOfLanes } from "./vector.as";

/** c −= aᵀ b, where a and b are `depth` rows of 4 values. */
function subtractTile(c: usize, cStride: usize, a: usize, aStride: usize, b: usize, bStride: usize, depth: i32): void {
  const c1 = c + cStride;
  const c2 = c1 + cStride;
  const c3 = c2 + cStride;
  let left0 = v128.load(c);
  let right0 = v128.load(c, 16);
  let left1 = v128.load(c1);
  let right1 = v128.load(c1, 16);
  let left2 = v128.load(c2);
  let right2 = v128.load(c2, 16);
  let left3 = v128.load(c3);
  let right3 = v128.load(c3, 16);
  for (let k = depth; k > 0; k--) {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let factor = v128.load64_splat(a);
    left0 = f64x2.sub(left0, f64x2.mul(factor, left));
    right0 = f64x2.sub(right0, f64x2.mul(factor, right));
    factor = v128.load64_splat(a, 8);
    left1 = f64x2.sub(left1, f64x2.mul(factor, left));
    right1 = f64x2.sub(right1, f64x2.mul(factor, right));
    factor = v128.load64_splat(a, 16);
    left2 = f64x2.sub(left2, f64x2.mul(factor, left));
    right2 = f64x2.sub(right2, f64x2.mul(factor, right));
    factor = v128.load64_splat(a, 24);
    left3 = f64x2.sub(left3, f64x2.mul(factor, left));
    right3 = f64x2.sub(right3, f64x2.mul(factor, right));
    a += aStride;
    b += bStride;
  }
  v128.store(c, left0);
  v128.store(c, right0, 16);
  v128.store(c1, left1);
  v128.store(c1, right1, 16);
  v128.store(c2, left2);
  v128.store(c2, right2, 16);
  v128.store(c3, left3);
  v128.store(c3, right3, 16);
}

/** C −= Aᵀ B, where A is depth × rows and B is depth × columns. With `upper`, only the tiles on and above the diagonal. */
export function subtractProduct(
  c: usize,
  cStride: usize,
  a: usize,
  aStride: usize,
  b: usize,
  bStride: usize,
  rows: i32,
  columns: i32,
  depth: i32,
  upper: bool,
): void {
  for (let i = 0; i < rows; i += 4) {
    for (let j = upper ? i : 0; j < columns; j += 4) {
      subtractTile(c + i * cStride + j * 8, cStride, a + i * 8, aStride, b + j * 8, bStride, depth);
    }
  }
}

/** Overwrites four rows of `columns` values at b with U⁻ᵀ times them, where U is the 4 × 4 upper triangle at u. */
function solveFourRows(u: usize, stride: usize, b: usize, bStride: usize, columns: i32): void {
  const inverse0 = f64x2.splat(1 / load<f64>(u));
  const inverse1 = f64x2.splat(1 / load<f64>(u + stride, 8));
  const inverse2 = f64x2.splat(1 / load<f64>(u + 2 * stride, 16));
  const inverse3 = f64x2.splat(1 / load<f64>(u + 3 * stride, 24));
  for (const end = b + columns * 8; b < end; b += 16) {
    const x0 = f64x2.mul(v128.load(b), inverse0);
    let x1 = f64x2.sub(v128.load(b + bStride), f64x2.mul(x0, v128.load64_splat(u, 8)));
    let x2 = f64x2.sub(v128.load(b + 2 * bStride), f64x2.mul(x0, v128.load64_splat(u, 16)));
    let x3 = f64x2.sub(v128.load(b + 3 * bStride), f64x2.mul(x0, v128.load64_splat(u, 24)));
    x1 = f64x2.mul(x1, inverse1);
    x2 = f64x2.mul(f64x2.sub(x2, f64x2.mul(x1, v128.load64_splat(u + stride, 16))), inverse2);
    x3 = f64x2.sub(x3, f64x2.mul(x1, v128.load64_splat(u + stride, 24)));
    x3 = f64x2.mul(f64x2.sub(x3, f64x2.mul(x2, v128.load64_splat(u + 2 * stride, 24))), inverse3);
    v128.store(b, x0);
    v128.store(b + bStride, x1);
    v128.store(b + 2 * bStride, x2);
    v128.store(b + 3 * bStride, x3);
  }
}

/** The Cholesky factor of one 4 × 4 tile, in place. False if it is not positive definite. */
function factorTile(u: usize, stride: usize): bool {
  for (let i = 0; i < 4; i++) {
    const row = u + i * stride;
    const pivot = load<f64>(row + i * 8);
    if (!(pivot > 0)) return false;
    const inverseRoot = sqrt(pivot) * (1 / pivot);
    for (let j = i; j < 4; j++) store<f64>(row + j * 8, load<f64>(row + j * 8) * inverseRoot);
    for (let k = i + 1; k < 4; k++) {
      const factor = load<f64>(row + k * 8);
      for (let j = k; j < 4; j++) {
        const at = u + k * stride + j * 8;
        store<f64>(at, load<f64>(at) - factor * load<f64>(row + j * 8));
      }
    }
  }
  return true;
}

/**
 * The first `rows` rows of U in A = UᵀU, in place, from A's upper triangle (Golub & Van Loan, §4.2.9).
 * Columns beyond A's own are right-hand sides, and come out multiplied by U⁻ᵀ. False if A is not positive definite.
 */
export function factorRows(u: usize, stride: usize, rows: i32, columns: i32): bool {
  for (let i = 0; i < rows; i += 4) {
    const corner = u + i * stride + i * 8;
    for (let j = i; j < columns; j += 4) {
      subtractTile(u + i * stride + j * 8, stride, u + i * 8, stride, u + j * 8, stride, i);
    }
    if (!factorTile(corner, stride)) return false;
    solveFourRows(corner, stride, corner + 32, stride, columns - i - 4);
  }
  return true;
}

/** B ← U⁻ᵀ B. With `lower`, B is lower triangular and stays so, which saves two thirds of the work. */
export function solveRows(
  u: usize,
  stride: usize,
  rows: i32,
  b: usize,
  bStride: usize,
  columns: i32,
  lower: bool,
): void {
  for (let i = 0; i < rows; i += 4) {
    const width = lower ? i + 4 : columns;
    for (let j = 0; j < width; j += 4) {
      const first = lower ? j : 0;
      const target = b + i * bStride + j * 8;
      subtractTile(
        target,
        bStride,
        u + first * stride + i * 8,
        stride,
        b + first * bStride + j * 8,
        bStride,
        i - first,
      );
    }
    solveFourRows(u + i * stride + i * 8, stride, b + i * bStride, bStride, width);
  }
}

/** out = A x, for rows of `columns` values that follow each other with no padding. */
export function multiplyVector(out: usize, a: usize, rows: i32, columns: i32, x: usize): void {
  const length = <usize>columns * 8;
  for (let i = 0; i < rows; i++, a += length) {
    let even = f64x2.splat(0);
    let odd = even;
    let k: usize = 0;
    for (; k + 32 <= length; k += 32) {
      even = f64x2.add(even, f64x2.mul(v128.load(a + k), v128.load(x + k)));
      odd = f64x2.add(odd, f64x2.mul(v128.load(a + k, 16), v128.load(x + k, 16)));
    }
    let sum = sumOfLanes(f64x2.add(even, odd));
    for (; k < length; k += 8) sum += load<f64>(a + k) * load<f64>(x + k);
    store<f64>(out + i * 8, sum);
  }
}

/** out += Aᵀ x, for the same layout.  */
export function addRowMultiples(out: usize, a: usize, rows: i32, columns: i32, x: usize): void {
  const length = <usize>columns * 8;
  for (let i = 0; i < rows; i++, a += length) {
    addMultiple(out, load<f64>(x + i * 8), a, length);
  }
}
