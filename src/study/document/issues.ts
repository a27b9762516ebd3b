/** Puts zod's issues into words that a researcher can act on. */
import type * as z from "zod/mini";
import { didYouMean } from "../../io/suggest.ts";
import type { Problem } from "../../problems.ts";

export type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "keys with values",
  record: "keys with values",
};

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Of the forms that a setting may take, only the one that the user attempted has issues worth telling. */
export function relevantIssues(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== "invalid_union") return [issue];
    const forms = issue.errors.map(relevantIssues);
    const isOtherKind = ({ code, path }: Issue): boolean =>
      !path.length && ["invalid_type", "invalid_value", "invalid_union", "custom"].includes(code);
    const [attempted] = forms.filter((form) => !form.some(isOtherKind)).sort((a, b) => a.length - b.length);
    return (
      attempted?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [{ ...issue, errors: forms }]
    );
  });
}

function leaves(issue: Issue): Issue[] {
  return issue.code === "invalid_union" ? issue.errors.flatMap(([first]) => leaves(first)) : [issue];
}

function expectation(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return `${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin !== "number" && issue.origin !== "int")
        return `at least ${issue.minimum} ${issue.origin === "string" ? "character" : "item"}`;
      return `a number ${issue.inclusive ? "of at least" : "above"} ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "array") return `at most ${issue.maximum} items`;
      return `a number ${issue.inclusive ? "of at most" : "below"} ${issue.maximum}`;
    default:
      // Patterns and refinements say what they expect in their own `error`.
      return issue.message;
  }
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.length ? "a list" : "an empty list";
  if (value === null) return "nothing";
  if (typeof value === "object") return "keys with values";
  return typeof value === "string" ? `"${value.length > 60 ? `${value.slice(0, 60)}…` : value}"` : String(value);
}

export function describeIssue(issue: Issue, value: unknown): Pick<Problem, "code" | "message" | "remedy"> {
  if (value === undefined) return { code: "missing-key", message: "This key is required." };
  const forms = leaves(issue);
  const words = forms.flatMap((form) => (form.code === "invalid_value" ? form.values.map(String) : []));
  const expected = [...new Set(forms.map(expectation))].filter(Boolean).join(", or ");
  const remedy = typeof value === "string" ? didYouMean(value, words) : undefined;
  return { code: "bad-value", message: `Expected ${expected}, but found ${shown(value)}.`, remedy };
}
