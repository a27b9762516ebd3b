/**
 * Counts the values that are not finite or equal `missing`, among `vectors` × 4 float32, and writes to `sums`
 * Fletcher's three running sums of the bits of the others, for each lane. The later two depend on where each value is.
 * After them comes each lane's largest magnitude.
 */
export function countAndSum(at: usize, vectors: i32, missing: f32, sums: usize): i32 {
  const zero = f32x4.splat(0);
  const absent = f32x4.splat(missing);
  let usableCount = zero;
  let first = zero;
  let second = zero;
  let third = zero;
  let largest = zero;
  for (let i = 0; i < vectors; i++, at += 16) {
    // Adding 0 turns −0 into 0.
    const values = f32x4.add(v128.load(at), zero);
    const usable = v128.and(f32x4.eq(f32x4.sub(values, values), zero), f32x4.ne(values, absent));
    const bits = v128.and(values, usable);
    largest = f32x4.pmax(largest, f32x4.abs(bits));
    usableCount = i32x4.sub(usableCount, usable);
    // Round numbers end in zero bits, which would waste most of each sum.
    first = i32x4.add(first, v128.xor(bits, i32x4.shr_u(bits, 19)));
    second = i32x4.add(second, first);
    third = i32x4.add(third, second);
  }
  v128.store(sums, usableCount);
  const found = load<i32>(sums) + load<i32>(sums, 4) + load<i32>(sums, 8) + load<i32>(sums, 12);
  v128.store(sums, first);
  v128.store(sums, second, 16);
  v128.store(sums, third, 32);
  v128.store(sums, largest, 48);
  return 4 * vectors - found;
}
