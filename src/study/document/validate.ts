import * as z from "zod/mini";
import { bare, closest } from "../../io/suggest.ts";
import { plainNumber } from "../../io/table/cells.ts";
import type { Problem } from "../../problems.ts";
import { describeIssue, type Issue, isPlainObject, relevantIssues } from "./issues.ts";

export type KeyPath = PropertyKey[];
type Report = (path: KeyPath, problem: Pick<Problem, "code" | "message" | "remedy">) => void;
type Holder = Record<PropertyKey, unknown>;

const BOOLEANS = new Map(Object.entries({ yes: true, on: true, true: true, no: false, off: false, false: false }));
/** What other tools call a key. It is pointed out and not accepted, because its meaning there differs a little. */
const SYNONYMS = new Map(
  Object.entries({ covariates: "confounds", covariate: "confounds", nuisance: "confounds", combat: "harmonise" }),
);
const MOST_ROUNDS = 20;

export function keyName(path: KeyPath): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step + 1}]` : `${index ? "." : ""}${String(step)}`))
    .join("");
}

/** A copy with one value replaced, or removed if it is undefined. The caller's object is never changed. */
function replaced(data: unknown, [step, ...rest]: KeyPath, value: unknown): unknown {
  if (step === undefined) return value;
  if (typeof data !== "object" || data === null) return data;
  const child = replaced((data as Holder)[step], rest, value);
  // A list with a faulty item goes as a whole, so that no other item moves.
  if (Array.isArray(data)) return child === undefined ? undefined : data.with(Number(step), child);
  const { [step]: _, ...others } = data as Holder;
  return child === undefined ? others : { ...data, [step]: child };
}

function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce((holder, step) => (holder as Holder | undefined)?.[step], data);
}

/** What a person who typed `value` can only have meant: `"5"`, `yes`, `SVM`, `z_score`, or `{image}` unquoted. */
function respelt(issue: Issue, value: unknown): unknown {
  if (issue.code === "invalid_union")
    return issue.errors.map(([first]) => respelt(first, value)).find((meant) => meant !== undefined);
  if (issue.code === "invalid_value" && (typeof value === "string" || typeof value === "number")) {
    return issue.values.find((allowed) => bare(String(allowed)) === bare(String(value)));
  }
  if (issue.code !== "invalid_type") return;
  if (typeof value === "string") {
    if (issue.expected === "boolean") return BOOLEANS.get(value.toLowerCase());
    if (issue.expected === "number" && Number.isFinite(plainNumber(value))) return plainNumber(value);
  } else if (issue.expected === "string") {
    if (typeof value === "number") return String(value);
    const entries = isPlainObject(value) ? Object.entries(value) : [];
    if (entries.length === 1 && entries[0][1] === null) return `{${entries[0][0]}}`;
  }
}

/** zod passes over a key named `__proto__` in silence. */
function hasPrototypeKey(data: unknown, depth = 0): boolean {
  if (!isPlainObject(data) || depth > 8) return false;
  return Object.hasOwn(data, "__proto__") || Object.values(data).some((child) => hasPrototypeKey(child, depth + 1));
}

/** Checks data against a schema. What is reported is left out; undefined if the rest cannot stand without it. */
export function validate<Schema extends z.core.$ZodType>(
  input: unknown,
  schema: Schema,
  report: Report,
): z.output<Schema> | undefined {
  if (hasPrototypeKey(input)) report([], { code: "unknown-key", message: 'No key may be named "__proto__".' });
  let data = input;
  const reported: string[] = [];
  const complain: Report = (path, problem) => {
    const name = `${keyName(path)}.`;
    const isConsequence = reported.some((other) => other.startsWith(name) || other.startsWith(`${keyName(path)}[`));
    if (!isConsequence) report(path, problem);
    reported.push(name);
  };
  for (let round = 0; round < MOST_ROUNDS; round++) {
    // An issue does not carry the keys that its object allows, so its message does.
    const error = ({ code, inst }: z.core.$ZodRawIssue): string =>
      code === "unrecognized_keys" ? Object.keys((inst as z.core.$ZodObject)._zod.def.shape).join(" ") : "";
    const result = z.safeParse(schema, data, { error });
    if (result.success) return result.data;
    const before = data;
    const issues = relevantIssues(result.error.issues);
    const renamed = new Set<string>();
    for (const issue of issues) {
      if (issue.code !== "unrecognized_keys") continue;
      const known = issue.message.split(" ");
      for (const key of issue.keys) {
        const britishKey = key.replace(/ize$/, "ise");
        if (known.includes(britishKey) && valueAt(data, [...issue.path, britishKey]) === undefined) {
          data = replaced(data, [...issue.path, key], undefined);
          data = replaced(data, [...issue.path, britishKey], valueAt(before, [...issue.path, key]));
          continue;
        }
        const meant = known.find((name) => name === SYNONYMS.get(bare(key))) ?? closest(key, known);
        const remedy = meant ? `Did you mean "${meant}"?` : `The keys here are ${known.join(", ")}.`;
        complain([...issue.path, key], { code: "unknown-key", message: `There is no key "${key}" here.`, remedy });
        data = replaced(data, [...issue.path, key], undefined);
        if (!meant || valueAt(data, [...issue.path, meant]) !== undefined) continue;
        data = replaced(data, [...issue.path, meant], valueAt(before, [...issue.path, key]));
        renamed.add(keyName([...issue.path, meant]));
      }
    }
    for (const issue of issues) {
      if (issue.code === "unrecognized_keys" || renamed.has(keyName(issue.path))) continue;
      const value = valueAt(before, issue.path);
      const meant = respelt(issue, value);
      // A key with nothing after it is as good as absent.
      const isBlank = value === null && typeof issue.path.at(-1) === "string";
      if (meant === undefined && !isBlank) complain(issue.path, describeIssue(issue, value));
      data = replaced(data, issue.path, meant);
    }
    if (data === undefined) return;
  }
}
