/** The nearest multiple of the largest power of two that is at most `scale`. A `scale` of 0 leaves `value` as it is. */
export function roundToScale(value: number, scale: number): number {
  if (!(scale > 0)) return value;
  const step = 2 ** Math.floor(Math.log2(scale));
  // Adding 0 turns −0 into 0, as JSON does.
  return Math.round(value / step) * step + 0;
}
