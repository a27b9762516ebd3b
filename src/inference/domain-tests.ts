/** The permutation tests of every model, in each domain of `train_on`. */
import { pick } from "../numeric/vector.ts";
import type { TestedEvaluation } from "../results/types.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { directionFor, leadingScore } from "./cross-validate.ts";
import { createDesign } from "./design.ts";
import { findDomains, scoreByDomain, selectPrimaryEntries } from "./domains.ts";
import { ModelTests } from "./permutation-test.ts";
import { classCount, type Plan } from "./plan.ts";

type TestFields = Pick<TestedEvaluation, "p_value" | "p_value_familywise" | "permutations">;

/** Among samples with one value of the target, a constant prediction is perfect, so there is nothing to test. */
const scoreIfTestable = (entries: HeldOut): number =>
  new Set(entries.observed).size > 1 ? leadingScore(entries) : Number.NaN;

function listTestFields(tests: ModelTests): TestFields[] {
  const familywise = tests.getFamilywisePValues();
  return tests.own.map((test, model) => {
    if (Number.isNaN(test.observed)) return { p_value: null };
    const { p, stoppedEarly, scores } = test.result();
    return {
      p_value: p,
      p_value_familywise: familywise.at(model),
      permutations: { count: scores.length, stopped_early: stoppedEarly, null_distribution: scores },
    };
  });
}

/** The larger p-value, with the null distribution that gave it. */
function selectLargerP(refitted: TestFields, fixed: TestFields): TestFields {
  const { p_value, permutations } = fixed;
  if (p_value === null || !permutations) return refitted;
  const familywise = [refitted, fixed].flatMap(({ p_value_familywise }) => p_value_familywise ?? []);
  return {
    ...(p_value > (refitted.p_value as number)
      ? { p_value, permutations: { ...permutations, fixed_predictions: true } }
      : refitted),
    p_value_familywise: familywise.length ? Math.max(...familywise) : undefined,
  };
}

/**
 * Refitting on permuted labels tests that neither domain has a signal. If only the training domain has one, the real
 * models agree across folds and repeats more than permuted ones do, so that null is too narrow for the transfer score.
 * Scoring the real predictions against the permuted labels covers that case, but not one where a transfer label also
 * trains, through the same person. So the transfer gets the larger of the two p-values, on the same permutations.
 */
export class DomainTests {
  /** In the order of `splitByDomain`. */
  readonly refitted: ModelTests[];
  private readonly fixed?: { tests: ModelTests; scoreModels(permutation: number): number[] };

  /** `models` holds each model's predictions under the real labels. */
  constructor(plan: Plan<unknown>, models: HeldOut[], sequential: boolean) {
    const domains = findDomains(plan);
    const observed = scoreByDomain(models, domains, scoreIfTestable);
    const createTests = (scores: number[]): ModelTests =>
      new ModelTests(scores, plan.sources.length, directionFor(classCount(plan)), sequential);
    this.refitted = observed.map(createTests);
    if (!domains) return;
    const design = createDesign(plan);
    const transfers = models.map((heldOut) => selectPrimaryEntries(heldOut, domains));
    this.fixed = {
      tests: createTests(observed[0]),
      scoreModels(permutation) {
        const labels = design.labels(permutation);
        return transfers.map((entries) => leadingScore({ ...entries, observed: pick(labels, entries.sample) }));
      },
    };
  }

  get permutationCount(): number {
    return this.refitted[0].history.length;
  }

  get isSettled(): boolean {
    return this.refitted.every(({ isSettled }) => isSettled) && (this.fixed?.tests.isSettled ?? true);
  }

  /** Takes the refitted scores of permutations 1, 2, … in order, as `scoreByDomain` gives them. */
  addScores(scores: number[][]): void {
    for (const [domain, tests] of this.refitted.entries()) tests.add(scores[domain]);
    this.fixed?.tests.add(this.fixed.scoreModels(this.permutationCount));
  }

  /** By domain, then by model. */
  getResults(): TestFields[][] {
    const results = this.refitted.map(listTestFields);
    if (!this.fixed) return results;
    const fixed = listTestFields(this.fixed.tests);
    return results.with(
      0,
      results[0].map((refitted, model) => selectLargerP(refitted, fixed[model])),
    );
  }
}
