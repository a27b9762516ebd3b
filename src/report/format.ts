// Intl is avoided: loading its locale data takes longer than drawing every chart.

export const MISSING = "–";

/** With a true minus sign, and none on a value that rounds to zero. */
export function fixed(value: number, decimals: number): string {
  if (!Number.isFinite(value)) return MISSING;
  // The nudge rounds a tie upwards whatever its last bit, so that equal metrics print alike.
  const digits = (Math.abs(value) * (1 + 1e-14)).toFixed(decimals);
  return value < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

/** A measurement of any size, to three significant figures. */
export function significant(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (!Number.isFinite(size)) return MISSING;
  if (size < 1e-3 || size >= 1e6) return value.toExponential(2).replaceAll("-", "−");
  return fixed(value, Math.max(0, 2 - Math.floor(Math.log10(Number(size.toPrecision(3))))));
}

/** A setting or a tick, without padding zeros. */
export function plain(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return whole(value);
  const rounded = Number(value.toPrecision(6));
  const size = Math.abs(rounded);
  return (size < 1e-3 || size >= 1e9 ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

export function whole(value: number): string {
  return Math.abs(value) < 10_000 ? fixed(value, 0) : fixed(value, 0).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function coordinate(millimetres: number): string {
  return fixed(millimetres, 1).replace(/\.0$/, "");
}

export function percent(share: number, decimals = 0): string {
  return Number.isFinite(share) ? `${fixed(100 * share, decimals)}%` : MISSING;
}

/** Rounding never carries a p-value across 0.05, nor down to zero. */
export function pValue(p: number | null | undefined): string {
  if (typeof p !== "number" || Number.isNaN(p)) return MISSING;
  if (p < 0.0001) return "< 0.0001";
  if (p < 0.00095) return p.toFixed(4);
  if (p > 0.05 && p < 0.0505) return (Math.ceil(p * 1e4) / 1e4).toFixed(4);
  return p.toFixed(p < 0.1 ? 3 : 2);
}

export function pEquals(p: number): string {
  return `p ${p < 0.0001 ? "" : "= "}${pValue(p)}`.replaceAll(" ", "\u00a0");
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${whole(amount)} ${amount === 1 ? one : many}`;
}

export function people(amount: number): string {
  return count(amount, "person", "people");
}

export function list(items: string[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

export const quote = (text: string): string => `“${text}”`;

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Joins the sentences that apply. */
export function sentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
