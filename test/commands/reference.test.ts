import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, univariate } from "../../src/index.ts";
import { lda } from "../../src/models/ridge/lda.ts";
import { transposeTimes } from "../../src/numeric/matrix.ts";
import { dot } from "../../src/numeric/vector.ts";
import { stepwiseWilks, wilksTest } from "../../src/stats/stepwise.ts";
import { candidatesOf } from "../support/candidates.ts";
import { temporaryFolder } from "../support/cli.ts";
import { casesOf, expectClose } from "../support/reference.ts";
import { viewOf } from "../support/view.ts";

/** Features are stored in float32. */
const STORED = 1e-4;

const studyOf = ({ X, y }, settings) => ({
  samples: y.map((target, i) => ({ participant_id: `p${i}`, target })),
  target: "target",
  sources: { x: { matrix: X } },
  permutations: 0,
  ...settings,
});

test.each([...casesOf("univariate", "two-sample"), ...casesOf("univariate", "regression")])(
  "univariate writes SciPy's t and p for each column: $name",
  async ({ inputs, expected }) => {
    const out = temporaryFolder();
    await univariate(
      studyOf(inputs, { ...(expected.tPooled && { positive: 1 }), univariate: { variance: "pooled" } }),
      { out },
    );
    const [header, ...rows] = readFileSync(join(out, "features.tsv"), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("\t"));
    const column = (name) => rows.map((row) => Number(row[header.indexOf(name)]));
    expectClose(column("t"), expected.t ?? expected.tPooled, STORED);
    expectClose(column("p_uncorrected").map(Math.log), (expected.p ?? expected.pPooled).map(Math.log), STORED);
  },
);

const discriminants = casesOf("lda", "lda");
const ofTwoClasses = discriminants.filter(({ parameters }) => parameters.classes.length === 2);

/** Of log odds, the weights are MASS's scaling times the distance between the classes' mean discriminant scores. */
function weightsFrom({ X, y }, { scaling }) {
  const direction = scaling.flat();
  const share = (label) => label / y.filter((other) => other === label).length;
  const distance = dot(
    X.map((row) => dot(row, direction)),
    y.map(share),
  );
  return direction.map((value) => distance * value);
}

test.each(ofTwoClasses)(
  "LDA's weights are MASS's scaling, in the solver and in a run: $name",
  async ({ inputs, expected }) => {
    const { X, y } = inputs;
    const view = viewOf(X, y.length, { centre: true });
    const labels = Float64Array.from(y, (label) => Number(label > 0));
    const [{ basis, coefficients }] = lda.fit({
      view,
      labels,
      classes: 2,
      weights: labels.map(() => 1),
      parameters: { shrinkage: 0 },
    }).decisions;
    expectClose(
      basis === "features" ? coefficients : transposeTimes(view.features(), coefficients),
      weightsFrom(inputs, expected),
      1e-9,
    );

    const settings = { positive: 1, scale: "centre", model: { type: "lda", shrinkage: 0 }, validation: { folds: 3 } };
    const { features } = await run(studyOf(inputs, settings));
    expectClose(
      features.map(({ values }) => values.weight),
      weightsFrom(inputs, expected),
      STORED,
    );
  },
);

test.each(discriminants)(
  "Wilks' λ of all columns and its χ² agree with R: $name",
  ({ parameters, inputs: { X, y }, expected }) => {
    const path = stepwiseWilks(candidatesOf(X), y);
    expect(path).toHaveLength(X[0].length);
    const { lambda } = path.at(-1);
    const { statistic, df, p } = wilksTest(lambda, y.length, path.length, parameters.classes.length);
    const { wilksLambda, bartlettChi2, bartlettDf, bartlettP } = expected;
    expectClose(
      [lambda, statistic, df, Math.log(p)],
      [wilksLambda, bartlettChi2, bartlettDf, Math.log(bartlettP)],
      1e-9,
    );
  },
);
