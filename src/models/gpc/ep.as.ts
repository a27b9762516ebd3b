// The O(n²) parts of one pass of expectation propagation. Sides are multiples of 4; addresses are in bytes.
import { sumOfLanes } from "../../numeric/vector.as";

/** Writes the upper triangle of scale × gram + bias to a, and the identity to the lower triangle of w. */
export function fillSystem(
  a: usize,
  stride: usize,
  w: usize,
  gram: usize,
  size: i32,
  padded: i32,
  scale: f64,
  bias: f64,
): void {
  const factor = f64x2.splat(scale);
  const shift = f64x2.splat(bias);
  for (let i = 0; i < padded; i++) {
    const row = a + i * stride;
    const corner = <usize>(i & ~3) * 8;
    for (let k: usize = 0; k < corner + 32; k += 16) v128.store(w + i * stride + k, f64x2.splat(0));
    store<f64>(w + i * stride + i * 8, 1);
    if (i < size) {
      const from = gram + i * size * 8;
      for (let k = corner; k < <usize>size * 8; k += 16) {
        v128.store(row + k, f64x2.add(f64x2.mul(factor, v128.load(from + k)), shift));
      }
    }
    for (let j = i < size ? size : i; j < padded + 4; j++) store<f64>(row + j * 8, j === i ? 1 : 0);
  }
}

/**
 * With w = U⁻ᵀ, and two whitened right-hand sides side by side at `sides`: writes the diagonal of A⁻¹ = wᵀw, then
 * A⁻¹ times each side, as three arrays of `padded` values.
 */
export function summarise(out: usize, w: usize, stride: usize, sides: usize, padded: i32): void {
  for (let j = 0; j < padded; j += 4) {
    let squaresLeft = f64x2.splat(0);
    let squaresRight = squaresLeft;
    let firstLeft = squaresLeft;
    let firstRight = squaresLeft;
    let secondLeft = squaresLeft;
    let secondRight = squaresLeft;
    for (let k = j; k < padded; k++) {
      const left = v128.load(w + k * stride + j * 8);
      const right = v128.load(w + k * stride + j * 8, 16);
      const first = v128.load64_splat(sides + k * stride);
      const second = v128.load64_splat(sides + k * stride, 8);
      squaresLeft = f64x2.add(squaresLeft, f64x2.mul(left, left));
      squaresRight = f64x2.add(squaresRight, f64x2.mul(right, right));
      firstLeft = f64x2.add(firstLeft, f64x2.mul(left, first));
      firstRight = f64x2.add(firstRight, f64x2.mul(right, first));
      secondLeft = f64x2.add(secondLeft, f64x2.mul(left, second));
      secondRight = f64x2.add(secondRight, f64x2.mul(right, second));
    }
    const at = out + j * 8;
    v128.store(at, squaresLeft);
    v128.store(at, squaresRight, 16);
    v128.store(at + padded * 8, firstLeft);
    v128.store(at + padded * 8, firstRight, 16);
    v128.store(at + padded * 16, secondLeft);
    v128.store(at + padded * 16, secondRight, 16);
  }
}

/** |w k|², for the lower triangular w of `fillSystem`, where k = scale × products + bias is written to `k`. */
export function whitenedSquare(
  w: usize,
  stride: usize,
  size: i32,
  products: usize,
  k: usize,
  scale: f64,
  bias: f64,
): f64 {
  for (let j = 0; j < ((size + 3) & ~3); j++)
    store<f64>(k + j * 8, j < size ? scale * load<f64>(products + j * 8) + bias : 0);
  let squares = f64x2.splat(0);
  for (let i = 0; i < size; i += 4) {
    const row = w + i * stride;
    let s0 = f64x2.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let j: usize = 0; j < <usize>(i + 4) * 8; j += 16) {
      const values = v128.load(k + j);
      s0 = f64x2.add(s0, f64x2.mul(values, v128.load(row + j)));
      s1 = f64x2.add(s1, f64x2.mul(values, v128.load(row + stride + j)));
      s2 = f64x2.add(s2, f64x2.mul(values, v128.load(row + 2 * stride + j)));
      s3 = f64x2.add(s3, f64x2.mul(values, v128.load(row + 3 * stride + j)));
    }
    const first = f64x2.add(v128.shuffle<f64>(s0, s1, 0, 2), v128.shuffle<f64>(s0, s1, 1, 3));
    const second = f64x2.add(v128.shuffle<f64>(s2, s3, 0, 2), v128.shuffle<f64>(s2, s3, 1, 3));
    squares = f64x2.add(squares, f64x2.add(f64x2.mul(first, first), f64x2.mul(second, second)));
  }
  return sumOfLanes(squares);
}
