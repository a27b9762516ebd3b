import { homedir } from "node:os";
import { dirname } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type * as z from "zod/mini";
import { resolvePath } from "../../io/paths.ts";
import { readText } from "../../io/text.ts";
import { InputError, type Problem } from "../../problems.ts";
import type { ProblemList } from "./problems.ts";
import { type KeyPath, keyName, validate } from "./validate.ts";

const MOST_MIB = 1;

/** A checked YAML file, or an object that stands for one. */
export interface SettingsDocument<Value> {
  value: Value;
  /** Absent for an object. */
  file?: string;
  /** What its paths are relative to. */
  folder: string;
  /** The file, line and key of a setting, to spread into a Problem. */
  at(...path: KeyPath): Pick<Problem, "file" | "line" | "key">;
}

/** Where a path in the document leads. Backslashes separate folders, as on Windows, and `~/` is the home folder. */
export function pathIn({ folder }: { folder: string }, path: string): string {
  const portable = path.replaceAll("\\", "/").replace(/^~(?=\/)/, homedir);
  return resolvePath(folder, portable);
}

/** The offset of the deepest part of the path that the document has. */
function offsetOf(yaml: Document, path: KeyPath): number | undefined {
  let node: unknown = yaml.contents;
  let offset: number | undefined;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = pair ? pair.value : isSeq(node) ? node.items[Number(step)] : undefined;
    const marked = pair?.key ?? node;
    if (isNode(marked)) offset = marked.range?.[0];
  }
  return offset;
}

function syntaxRemedy(line: string): string | undefined {
  if (line.startsWith("```")) return "Delete the lines of backticks around it.";
  if (/^\s*\t/.test(line)) return "Indent with spaces, not tabs.";
  if (/".*\\/.test(line)) return "Write paths with / between the folders.";
  if (/\{\w+\}|\*/.test(line))
    return 'Put quotes around text that holds {braces} or a *, as in "{participant_id}.nii".';
}

async function parseYaml(file: string): Promise<{ yaml: Document; data: unknown; lineAt(offset: number): number }> {
  const decoded = await readText(file, MOST_MIB);
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  const text = decoded.replace(/\r+\n?/g, "\n").replaceAll("\u00a0", " ");
  const lineCounter = new LineCounter();
  const yaml = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const invalid = (cause: string, line?: number): InputError => {
    const remedy = syntaxRemedy(line ? (text.split("\n")[line - 1] ?? "") : cause.replace("alias", "*"));
    return new InputError({ code: "bad-yaml", file, line, message: `This is not valid YAML: ${cause}.`, remedy });
  };
  // Later errors mostly follow from the first.
  if (yaml.errors.length) throw invalid(yaml.errors[0].message, lineAt(yaml.errors[0].pos[0]));
  try {
    return { yaml, data: yaml.toJS(), lineAt };
  } catch (error) {
    throw invalid((error as Error).message);
  }
}

/**
 * Reads a YAML file, or takes an object, and checks it against a schema of strict objects. Faulty keys are added to
 * `problems` and left out of the value, so that the caller can look for more problems before it throws them. Where
 * no value can be made, this throws. So it does where the input has one of the `mistaken` keys, of another kind of file.
 */
export async function readDocument<Schema extends z.core.$ZodType>(
  input: string | object,
  schema: Schema,
  problems: ProblemList,
  mistaken: { keys: string[]; message: string },
): Promise<SettingsDocument<z.output<Schema>>> {
  const file = typeof input === "string" ? input : undefined;
  const parsed = file === undefined ? undefined : await parseYaml(file);
  const at = (...path: KeyPath): Pick<Problem, "file" | "line" | "key"> => {
    const offset = parsed && offsetOf(parsed.yaml, path);
    return { file, line: offset === undefined ? undefined : parsed?.lineAt(offset), key: keyName(path) || undefined };
  };
  const data = parsed ? parsed.data : input;
  if (mistaken.keys.some((key) => Object.hasOwn(data ?? {}, key)))
    throw new InputError({ code: "wrong-file", file, message: mistaken.message });
  const value = validate(data, schema, (path, problem) => problems.add({ ...at(...path), ...problem }));
  if (value === undefined) throw problems.toError();
  return { value, file, folder: resolvePath(".", dirname(file ?? ".")), at };
}
