import { cholesky, inverse, solve } from "../../numeric/cholesky.ts";
import { addToDiagonal, type Matrix, matrixFrom, rowOf, times, transposeTimes } from "../../numeric/matrix.ts";
import { multiply } from "../../numeric/product.ts";
import { dot, sum } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import type { Decision, Fitted, Learner, Lesson } from "../learner.ts";
import { normalEquations, penaltyByEvidence, ridgePath } from "./system.ts";

/** The covariance is (within-class scatter + penalty × I) × optimism / n. */
interface Discriminant extends Fitted {
  penalty: number;
  optimism: number;
}

/** Keeps plain LDA defined where features are collinear, as the levels of a category are. */
const LEAST_SHRINKAGE = 1e-12;

interface Classes {
  /** The total row weight of each class. */
  counts: number[];
  /** Xᵀ times contrast k is √nₖ times the mean of class k. */
  contrasts: Float64Array[];
  /** The contrasts as right-hand sides of the normal equations. */
  sides: Float64Array[];
  /** The trace of the within-class scatter, for each feature. */
  scatter: number;
}

function describeClasses({ view, labels, classes, rowWeights }: Lesson): Classes {
  const { basis, matrix, trace, side } = normalEquations(view, rowWeights);
  const counts = new Array<number>(classes).fill(0);
  for (let i = 0; i < labels.length; i++) counts[labels[i]] += rowWeights?.[i] ?? 1;
  const contrasts = counts.map((count, k) => {
    const [share, root] = [count / sum(counts), Math.sqrt(count)];
    return labels.map((label) => (Number(label === k) - share) / root);
  });
  const sides = contrasts.map(side);
  const between = sum(sides.map((b) => dot(b, basis === "features" ? b : times(matrix, b))));
  return { counts, contrasts, sides, scatter: (trace - between) / view.width || 1 };
}

function regularise(
  lesson: Lesson<Discriminant>,
  { counts, contrasts, sides, scatter }: Classes,
): { penalty: number; divisor: number; solutions: Float64Array[] } {
  const { view, classes, enclosing, rowWeights } = lesson;
  const { shrinkage = "auto" } = lesson.parameters;
  const n = sum(counts);
  const solved = (penalty: number, divisor: number): ReturnType<typeof regularise> => {
    const factor = cholesky(addToDiagonal(normalEquations(view, rowWeights).matrix, penalty));
    return { penalty, divisor, solutions: sides.map((b) => solve(factor, b)) };
  };
  if (shrinkage === "auto") {
    if (enclosing) return solved(enclosing.fitted.penalty, n / enclosing.fitted.optimism);
    const path = ridgePath(view, contrasts, rowWeights, sides);
    const unit = view.meanSquare || 1;
    const penalty = lesson.penalty ? lesson.penalty * unit : penaltyByEvidence(path, n - 1, unit, true);
    // The scatter is that of rows which were fitted. The evidence says by how much new rows scatter more, and
    // without that factor the probabilities would be far too sure.
    const optimism = Math.exp(path.misfit(penalty).logDeterminant / (n - 1));
    return { penalty, divisor: n / optimism, solutions: path.coefficients(penalty) };
  }
  if (shrinkage === 0 && view.width > n - classes) {
    throw new InputError({
      code: "too-many-features",
      message: `plain LDA needs fewer features (${view.width}) than training samples (${n})`,
      remedy: "Select features first, or leave `shrinkage` unstated.",
    });
  }
  const share = Math.max(LEAST_SHRINKAGE, Math.min(1 - 1e-9, shrinkage));
  const divisor = shrinkage === 0 ? n - classes : n / (1 - share);
  return solved((share / (1 - share)) * scatter, divisor);
}

function difference(a: Decision, b: Decision): Decision {
  return { ...a, coefficients: a.coefficients.map((value, i) => value - b.coefficients[i]), bias: a.bias - b.bias };
}

/**
 * Linear discriminant analysis, plain or shrunk towards the identity. The within-class scatter is the total scatter
 * less a term of low rank, so Woodbury's identity gives it from ridge regressions on the class indicators
 * (Hastie, Buja & Tibshirani 1995), and the large factorisation reads no label.
 */
export const lda: Learner<Discriminant> = {
  task: "classification",
  parameters: ["shrinkage", "penalty"],
  kernels: ["linear"],
  link: "logit",
  multiclass: true,
  maximisesEvidence: ({ shrinkage = "auto" }) => shrinkage === "auto",
  fit(lesson) {
    const { view, labels, weights, classes, rowWeights } = lesson;
    const { basis, bias, unweight } = normalEquations(view, rowWeights);
    const described = describeClasses(lesson);
    const { counts, sides, scatter } = described;
    const { penalty, divisor, solutions } = regularise(lesson, described);
    // Contrast j times the scores of solution k. In the dual those scores are K α = y − λ α.
    const overlap = matrixFrom(
      solutions.map((solution, k) =>
        sides.map((b) => (basis === "features" ? dot(b, solution) : dot(b, sides[k]) - penalty * dot(b, solution))),
      ),
    );
    const negated: Matrix = { ...overlap, data: overlap.data.map((value) => -value) };
    const correction = inverse(cholesky(addToDiagonal(negated, 1)));
    const squaredDistances = multiply(overlap, correction);
    const rowCounts = rowWeights ? counts.map((_, k) => labels.filter((label) => label === k).length) : counts;
    const stacked = matrixFrom(solutions);
    const decisions = counts.map((count, k): Decision => {
      const prior = (rowCounts[k] * weights[labels.indexOf(k)]) / view.size;
      const factor = divisor / Math.sqrt(count);
      const coefficients = unweight(transposeTimes(stacked, rowOf(correction, k)).map((value) => factor * value));
      return {
        basis,
        coefficients,
        bias: bias(coefficients) + Math.log(prior) - (divisor * squaredDistances.data[k * (classes + 1)]) / (2 * count),
      };
    });

    return {
      decisions: classes === 2 ? [difference(decisions[1], decisions[0])] : decisions,
      choices: { shrinkage: penalty / (penalty + scatter) },
      penalty,
      optimism: sum(counts) / divisor,
    };
  },
};
