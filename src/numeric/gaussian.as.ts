/** Adding 1.5 × 2⁵² rounds a float64 to a whole number, which then stands in its low bits. */
const ROUNDER: f64 = 6755399441055744;
/** ln 2, in two parts so that its product with the exponent is exact (Cody & Waite 1980). */
const LN2_HIGH: f64 = 0.6931471803691238;
const LN2_LOW: f64 = 1.9082149292705877e-10;

function line(x: v128, constant: f64, slope: f64): v128 {
  return f64x2.add(f64x2.splat(constant), f64x2.mul(x, f64x2.splat(slope)));
}

/** eˣ of two float64 values below 700, to 1e-15. Below −700 it stays at e⁻⁷⁰⁰. */
function exponentials(values: v128): v128 {
  const x = f64x2.pmax(values, f64x2.splat(-700));
  const rounded = line(x, ROUNDER, Math.LOG2E);
  const exponent = f64x2.sub(rounded, f64x2.splat(ROUNDER));
  const r = f64x2.sub(
    f64x2.sub(x, f64x2.mul(exponent, f64x2.splat(LN2_HIGH))),
    f64x2.mul(exponent, f64x2.splat(LN2_LOW)),
  );
  // The [6/6] Padé approximant, (even + odd) / (even − odd).
  const square = f64x2.mul(r, r);
  const even = f64x2.add(
    line(square, 1, 5.0 / 44),
    f64x2.mul(f64x2.mul(square, square), line(square, 1.0 / 792, 1.0 / 665280)),
  );
  const odd = f64x2.mul(r, f64x2.add(f64x2.splat(0.5), f64x2.mul(square, line(square, 1.0 / 66, 1.0 / 15840))));
  return i64x2.add(f64x2.div(f64x2.add(even, odd), f64x2.sub(even, odd)), i64x2.shl(rounded, 52));
}

/**
 * Writes exp(−γ |x − z|²) from the products of each x with each z, and of each with itself. Rows follow each other with
 * no padding, and `out` has room for one more value.
 */
export function gaussian(
  out: usize,
  products: usize,
  rows: i32,
  columns: i32,
  xOwn: usize,
  zOwn: usize,
  gamma: f64,
): void {
  const length = <usize>columns * 8;
  const factor = f64x2.splat(gamma);
  for (let i = 0; i < rows; i++, out += length, products += length) {
    const own = v128.load64_splat(xOwn + i * 8);
    for (let k: usize = 0; k < length; k += 16) {
      const product = v128.load(products + k);
      const closeness = f64x2.sub(f64x2.add(product, product), f64x2.add(own, v128.load(zOwn + k)));
      v128.store(out + k, exponentials(f64x2.mul(factor, closeness)));
    }
  }
}
