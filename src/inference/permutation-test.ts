import { computeFamilywisePValues, computePermutationPValue, isAtLeastAsExtreme } from "../stats/permutation.ts";

/** Stopping at this many permuted scores as good as the real one never cuts short a test that could reach p < 0.05. */
const EXCEEDANCES = 50;

interface PermutationResult {
  p: number;
  stoppedEarly: boolean;
  /** The permuted scores that the p rests on, in order. */
  scores: number[];
}

/**
 * A one-sided permutation test that takes the permuted scores in order. With `sequential` it stops as Besag & Clifford
 * (1991, Biometrika 78:301) do: at the h-th exceedance in l permutations, p = h / l. Otherwise p = (1 + h) / (1 + l).
 */
export class PermutationTest {
  private readonly scores: number[] = [];
  private exceedances = 0;

  /** `direction` is +1 where a higher score is better, and −1 where a lower one is. */
  constructor(
    readonly observed: number,
    private readonly direction: number,
    private readonly sequential: boolean,
  ) {}

  get isSettled(): boolean {
    return this.sequential && this.exceedances >= EXCEEDANCES;
  }

  add(score: number): void {
    if (this.isSettled) return;
    this.scores.push(score);
    if (isAtLeastAsExtreme(score, this.observed, this.direction)) this.exceedances++;
  }

  result(): PermutationResult {
    const { scores, exceedances, isSettled } = this;
    const p = isSettled ? exceedances / scores.length : computePermutationPValue(this.observed, scores, this.direction);
    return { p, stoppedEarly: isSettled, scores };
  }
}

/**
 * Every model's test on the same permutations. The first `sources` models form the family that is corrected for.
 * A model whose `observed` score is NaN cannot be tested, and is no part of that family.
 */
export class ModelTests {
  readonly own: PermutationTest[];
  /** Each permutation's scores, for as long as any test went on. */
  readonly history: number[][] = [];

  constructor(
    observed: number[],
    private readonly sources: number,
    private readonly direction: number,
    sequential: boolean,
  ) {
    this.own = observed.map((score) => new PermutationTest(score, direction, sequential));
  }

  get isSettled(): boolean {
    return this.own.every(({ isSettled }) => isSettled);
  }

  private listTestableSources(): number[] {
    return [...this.own.keys()].filter((model) => model < this.sources && !Number.isNaN(this.own[model].observed));
  }

  bestSource(scores: number[]): number {
    return this.direction * Math.max(...this.listTestableSources().map((source) => this.direction * scores[source]));
  }

  add(scores: number[]): void {
    this.history.push(scores);
    for (const [model, test] of this.own.entries()) test.add(scores[model]);
  }

  /** Indexed by source, and undefined for one that cannot be tested. Empty for a family of one. */
  getFamilywisePValues(): (number | undefined)[] {
    const family = this.listTestableSources();
    if (family.length < 2) return [];
    const corrected = computeFamilywisePValues(
      family.map((source) => this.own[source].observed),
      family.map((source) => this.history.map((scores) => scores[source])),
      this.direction,
    );
    // A test that stopped early rests on fewer permutations, so its own p could exceed the corrected one by chance.
    return this.own
      .slice(0, this.sources)
      .map((test, source) =>
        family.includes(source) ? Math.max(corrected[family.indexOf(source)], test.result().p) : undefined,
      );
  }
}
