import { leafOf, type Tree } from "../../models/cart.ts";
import { mean, pick, sum } from "../../numeric/vector.ts";
import { outputsFor, type Prediction } from "../estimator.ts";
import { interleave, logistic, normalise, probabilityAt } from "../scores.ts";
import { type Covariates, type Term, valuesOf } from "../steps/encoding.ts";

/** A leaf was cut to be pure, so its shares overstate. They are drawn towards equality as by this many more samples. */
const LEAF_PRIOR_SAMPLES = 10;

/** The rule that turns the inputs into one prediction. */
export type Rule =
  /** `slopes` recalibrate it, as a readout's do. */
  | { kind: "mean"; slopes?: number[] }
  | { kind: "tree"; tree: Tree }
  | { kind: "logistic"; outputs: { weights: Float64Array; intercept: number }[] };

/** A fitted second level, as plain data. Its inputs are each source's outputs in turn, then the plain columns. */
export interface Stack {
  classes: number;
  /** For each output of a source without probabilities: the log odds that one unit of its score is worth. */
  slopes: number[];
  terms: Term[];
  rule: Rule;
}

/** One array for each input; NaN where a sample lacks the source. Without `samples`, for all of them. */
export function inputsOf(
  { classes, slopes, terms }: Omit<Stack, "rule">,
  predictions: Prediction[],
  covariates: Covariates,
  samples?: Int32Array,
): Float64Array[] {
  const outputs = outputsFor(classes);
  const fromSources = predictions.flatMap(({ score, probability }, source) => {
    const own = slopes.slice(source * outputs, (source + 1) * outputs);
    const all = probability ?? (classes ? probabilityAt(own, score) : score);
    return Array.from({ length: outputs }, (_, k) => {
      const values = new Float64Array(score.length / outputs);
      for (let i = 0; i < values.length; i++) values[i] = all[i * outputs + k];
      return values;
    });
  });
  const plain = valuesOf(terms, covariates);
  return [...fromSources, ...plain.map((values) => (samples ? pick(values, samples) : values))];
}

/** A source that a person lacks says nothing about them. */
export const orNeutral = (value: number, classes: number): number => (Number.isNaN(value) ? 1 / classes : value);

export const logOdds = (probability: number): number => {
  const bounded = Math.max(1e-4, Math.min(1 - 1e-4, probability));
  return Math.log(bounded / (1 - bounded));
};

/** The value of each output for sample i. */
function applyRule({ classes, rule, terms }: Stack, inputs: Float64Array[], i: number): number[] {
  const outputs = outputsFor(classes);
  if (rule.kind === "tree") {
    const { shares, counts } = rule.tree.nodes[leafOf(rule.tree, (input) => orNeutral(inputs[input][i], classes))];
    const size = sum(counts);
    return shares
      .slice(-outputs)
      .map((share) => (size * share + LEAF_PRIOR_SAMPLES / classes) / (size + LEAF_PRIOR_SAMPLES));
  }
  if (rule.kind === "logistic") {
    const x = inputs.map((values, k) =>
      k < inputs.length - terms.length ? logOdds(orNeutral(values[i], classes)) : values[i],
    );
    return rule.outputs.map(({ weights, intercept }) =>
      logistic(x.reduce((total, value, k) => total + weights[k] * value, intercept)),
    );
  }
  return Array.from({ length: outputs }, (_, k) =>
    mean(
      inputs.filter((values, input) => input % outputs === k && !Number.isNaN(values[i])).map((values) => values[i]),
    ),
  );
}

export function applyStack(
  stack: Stack,
  predictions: Prediction[],
  covariates: Covariates,
  samples?: Int32Array,
): Prediction {
  const { classes } = stack;
  const outputs = outputsFor(classes);
  const inputs = inputsOf(stack, predictions, covariates, samples);
  const rows = Array.from(inputs[0], (_, i) =>
    inputs.every((values) => Number.isNaN(values[i])) ? [] : applyRule(stack, inputs, i),
  );
  const values = interleave(
    Array.from({ length: outputs }, (_, k) => Float64Array.from(rows, (row) => row[k] ?? Number.NaN)),
  );
  if (!classes) return { score: values };
  const probability = normalise(values, outputs);
  const score = probability.map((value) => value - 1 / classes);
  const slopes = stack.rule.kind === "mean" && stack.rule.slopes;
  return { score, probability: slopes ? probabilityAt(slopes, score) : probability };
}
