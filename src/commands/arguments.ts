import { inspect } from "node:util";
import { didYouMean } from "../io/suggest.ts";
import { InputError, type Problem } from "../problems.ts";

/** A run-time type of an argument or an option. Ranges are checked where the value is used. */
export interface ValueType {
  /** Completes "expected …". */
  description: string;
  accepts(value: unknown): boolean;
  /** For an object of options: the type of each. All are optional. */
  fields?: Record<string, ValueType>;
}

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const defineType = (description: string, accepts: ValueType["accepts"]): ValueType => ({ description, accepts });

export const STRING = defineType("a string", (value) => typeof value === "string");
export const NUMBER = defineType("a number", (value) => typeof value === "number");
export const FUNCTION = defineType("a function", (value) => typeof value === "function");
export const OBJECT = defineType("an object", (value) => isObject(value) && !(value instanceof URL));
export const PATH = defineType("a path", (value) => typeof value === "string" && /^[^\0]+$/.test(value));

export const createUnionType = (...types: ValueType[]): ValueType =>
  defineType(types.map(({ description }) => description).join(" or "), (value) =>
    types.some((type) => type.accepts(value)),
  );

export const createOptionalType = (type: ValueType): ValueType => ({
  ...type,
  accepts: (value) => value === undefined || type.accepts(value),
});

export const createArrayType = (description: string, itemType: ValueType): ValueType =>
  defineType(description, (value) => Array.isArray(value) && value.every(itemType.accepts));

/** The compiler requires a type for every key of `Options`. */
export const createOptionsType = <Options>(fields: Record<keyof Options, ValueType>): ValueType => ({
  ...OBJECT,
  fields,
});

function listProblems(key: string, value: unknown, type: ValueType): Problem[] {
  if (!type.accepts(value)) {
    const received = inspect(value, { depth: 0, maxArrayLength: 3, maxStringLength: 60, breakLength: Infinity });
    return [{ code: "bad-option", key, message: `Expected ${type.description}, received ${received}.` }];
  }
  const { fields } = type;
  if (!fields) return [];
  const names = Object.keys(fields);
  return Object.entries(value ?? {}).flatMap(([name, fieldValue]) => {
    if (fieldValue === undefined) return [];
    if (names.includes(name)) return listProblems(`${key}.${name}`, fieldValue, fields[name]);
    const remedy = didYouMean(name, names) ?? `The options are ${names.join(", ")}.`;
    return { code: "unknown-option", key: `${key}.${name}`, message: "There is no such option.", remedy };
  });
}

/** `parameters` has the type of each positional argument, by name and in order. */
function assertArguments(parameters: Record<string, ValueType>, values: unknown[]): void {
  const problems = Object.entries(parameters).flatMap(([name, type], index) => listProblems(name, values[index], type));
  if (problems.length > 0) throw new InputError(problems);
}

/** Wraps `callee` so that it throws an InputError for an argument of the wrong type, or for an unknown option. */
export function validateCalls<Callee extends (...values: never[]) => unknown>(
  callee: Callee,
  parameters: Record<string, ValueType>,
): Callee {
  return ((...values) => {
    assertArguments(parameters, values);
    return callee(...values);
  }) as Callee;
}

/** As `validateCalls`, but the InputError is a rejection. */
export function validateAsyncCalls<Callee extends (...values: never[]) => Promise<unknown>>(
  callee: Callee,
  parameters: Record<string, ValueType>,
): Callee {
  const validated = validateCalls(callee, parameters);
  return ((...values) => Promise.try(validated, ...values)) as Callee;
}
