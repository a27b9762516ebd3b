import { expect, test } from "vitest";
import { noise, range } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { scoresIn, viewOf } from "../../../test/support/view.ts";
import { transposeTimes } from "../../numeric/matrix.ts";
import { dot, mean, sum } from "../../numeric/vector.ts";
import { lda } from "./lda.ts";

const { cases, tolerance } = reference("lda");

/** Without `priors`, they are the classes' shares. */
function train(x, y, { classes, priors, shrinkage = 0 }, route) {
  const n = y.length;
  const view = viewOf(x, n, { centre: true, route });
  const labels = Float64Array.from(y, (value) => classes.indexOf(value));
  const weights = labels.map((label) =>
    priors ? (priors[label] * n) / labels.filter((other) => other === label).length : 1,
  );
  const { decisions } = lda.fit({ view, labels, classes: classes.length, weights, parameters: { shrinkage } });
  const scores = decisions.map((decision) => scoresIn(view, decision, 0, x.length));
  const posteriors = x.map((_, i) => {
    const odds = [...(classes.length === 2 ? [0] : []), ...scores.map((own) => own[i])].map(Math.exp);
    return odds.map((value) => value / sum(odds));
  });
  return { view, decisions, posteriors };
}

test.each(cases.filter(({ parameters }) => parameters.type === "lda"))(
  "$name agrees with MASS",
  ({ parameters, inputs, expected }) => {
    const { X, y, Xtest } = inputs;
    const { posteriors } = train([...X, ...Xtest], y, parameters);
    expectClose(posteriors, [...expected.trainPosterior, ...expected.testPosterior], tolerance.value, "posteriors");
    const leavingOut = (settings) =>
      X.map((_, out) => train([...X.toSpliced(out, 1), X[out]], y.toSpliced(out, 1), settings).posteriors.at(-1));
    expectClose(leavingOut(parameters), expected.looPosteriorFixedPriors, tolerance.value, "fixed priors");
    if (expected.looPosteriorRefitPriors) {
      expectClose(
        leavingOut({ classes: parameters.classes }),
        expected.looPosteriorRefitPriors,
        tolerance.value,
        "refitted priors",
      );
    }
  },
);

test("shrinkage LDA agrees with scikit-learn", () => {
  const { parameters, inputs, expected } = cases.find((own) => own.parameters.type === "shrinkage-lda");
  const { view, decisions, posteriors } = train([...inputs.X, ...inputs.Xtest], inputs.y, parameters);
  const w = transposeTimes(view.features(), decisions[0].coefficients);
  expectClose(w, expected.w, tolerance.value, "w");
  expectClose(
    decisions[0].bias - mean(inputs.X.map((row) => dot(row, w))),
    expected.intercept,
    tolerance.value,
    "intercept",
  );
  expectClose(posteriors.slice(inputs.X.length), expected.testPosterior, tolerance.value, "posteriors");
});

test("the feature and Gram routes choose the same shrinkage and predict the same", () => {
  const x = noise(1, 40, 5, (i, j) => Number(i % 3 === j));
  const settings = { classes: [0, 1, 2], shrinkage: "auto" };
  const y = range(33, (i) => i % 3);
  expectClose(train(x, y, settings).posteriors, train(x, y, settings, "gram").posteriors, 1e-7);
});

test("plain LDA with more features than samples is refused", () => {
  expect(() =>
    train(
      noise(1, 10, 20),
      range(10, (i) => i % 2),
      { classes: [0, 1] },
    ),
  ).toThrow("plain LDA needs fewer features");
});
