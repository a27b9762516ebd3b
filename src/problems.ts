/** One thing that is wrong with the user's input. */
export interface Problem {
  /** The kind of problem, in kebab-case, for programs. */
  code: string;
  message: string;
  file?: string;
  /** Counted from 1. */
  line?: number;
  /** The study-file key, such as `sources.grey.mask`. */
  key?: string;
  remedy?: string;
}

function describeProblem({ file, line, key, message, remedy }: Problem): string {
  const place = [file && (line ? `${file}:${line}` : file), key].filter(Boolean).join(", ");
  return `${place ? `${place}: ` : ""}${message}${remedy ? `\n  ${remedy}` : ""}`;
}

/** The input is at fault: exit status 2, and no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const all = [problems].flat();
    super(all.map(describeProblem).join("\n"));
    this.problems = all;
  }
}
