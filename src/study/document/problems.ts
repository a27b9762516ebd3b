import { InputError, type Problem } from "../../problems.ts";

/** Gathers problems, so that the user sees them all at once. */
export class ProblemList {
  private readonly problems = new Map<string, Problem>();

  get count(): number {
    return this.problems.size;
  }

  add(...problems: Problem[]): void {
    for (const problem of problems) this.problems.set(JSON.stringify(problem), problem);
  }

  /** Undefined where the step finds the input at fault. */
  attempt<Result>(step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      return this.absorb(error);
    }
  }

  /** For a promise's `catch`. */
  readonly absorb = (error: unknown): undefined => {
    if (!(error instanceof InputError)) throw error;
    for (const problem of error.problems) this.add(problem);
  };

  toError(): InputError {
    return new InputError([...this.problems.values()]);
  }

  throwIfAny(): void {
    if (this.count) throw this.toError();
  }
}
