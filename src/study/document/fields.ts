/** Parts from which the schemas of settings files are built. */
import * as z from "zod/mini";

type Schema = z.core.$ZodType;

/** A required key, with the description that editors and the manual show. */
export function required<Type extends Schema>(type: Type, description: string): Type {
  const copy = z.clone(type);
  z.globalRegistry.add(copy, { description });
  return copy;
}

export function optional<Type extends Schema>(type: Type, description: string): z.ZodMiniOptional<Type> {
  return required(z.optional(type), description);
}

/** One value may stand for a list of one. */
export function oneOrList<Type extends Schema>(
  type: Type,
  least = 1,
): z.ZodMiniUnion<readonly [Type, z.ZodMiniArray<Type>]> {
  return z.union([type, least ? z.array(type).check(z.minLength(least)) : z.array(type)]);
}

export function asList<Value>(value: Value | Value[] | undefined): Value[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

export const text = z.string().check(z.minLength(1));
export const positive = z.number().check(z.gt(0));
export const nonNegative = z.number().check(z.gte(0));
export const probability = z.number().check(z.gt(0), z.lt(1));

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): z.ZodMiniNumberFormat {
  return z.int().check(z.gte(least), z.lte(most));
}
