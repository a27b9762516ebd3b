import { expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { columnOf, matrixFrom } from "../numeric/matrix.ts";
import { stream } from "../numeric/random.ts";
import { growTree, importances, leafOf } from "./cart.ts";

const { cases, tolerance } = reference("cart");
const grow = (columns, labels, options = {}) =>
  growTree({
    inputs: columns.map((c) => Float64Array.from(c)),
    labels,
    classes: 2,
    minSplit: 2,
    minLeaf: 1,
    ...options,
  });

test.each(cases)("the tree is scikit-learn's: $name", ({ parameters, inputs, expected }) => {
  const x = matrixFrom(inputs.X);
  const tree = grow(
    inputs.X[0].map((_, j) => columnOf(x, j)),
    inputs.y.map((y) => Number(y > 0)),
    {
      minSplit: parameters.minSamplesSplit,
      minLeaf: parameters.minSamplesLeaf,
    },
  );
  expect(tree.nodes.map(({ counts, split }) => [counts, split && [split.input, split.left, split.right]])).toEqual(
    expected.nodes.map(({ n, nPositive, feature, left, right }) => [
      [n - nPositive, nPositive],
      feature === null ? undefined : [feature, left, right],
    ]),
  );
  const thresholds = tree.nodes.map(({ split }) => split?.threshold ?? 0);
  expectClose(
    thresholds,
    expected.nodes.map(({ threshold }) => threshold ?? 0),
    tolerance.value,
  );
  const leaves = inputs.Xtest.map((row) => leafOf(tree, (input) => row[input]));
  expect(leaves).toEqual(expected.testLeaf);
  expectClose(
    leaves.map((leaf) => tree.nodes[leaf].shares[1]),
    expected.testProbability,
    tolerance.value,
  );
  expectClose(importances(tree), expected.featureImportance, tolerance.value);
});

test("a weight of 3 acts as three copies of a row, with three classes", () => {
  const random = stream(1, "weights");
  const labels = Array.from({ length: 100 }, () => random.below(3));
  const columns = [0, 1, 2].map(() => labels.map((label) => label + 2 * random.normal()));
  const weights = labels.map((label) => (label === 0 ? 3 : 1));
  const copied = (values) => values.flatMap((value, i) => Array(weights[i]).fill(value));
  const outline = ({ nodes }) => nodes.map(({ shares, split }) => [shares, split?.input, split?.threshold]);
  expect(outline(grow(columns, labels, { classes: 3, weights }))).toEqual(
    outline(grow(columns.map(copied), copied(labels), { classes: 3 })),
  );
});

test("neither rounding noise nor a cut without gain is split on", () => {
  const labels = [0, 0, 1, 1];
  const tree = grow([labels.map((label) => 0.5 + label * 1e-12), [1, 2, 1, 2], [0, 0, 0, 0]], labels);
  expect(tree.nodes).toEqual([{ counts: [2, 2], shares: [0.5, 0.5] }]);
  expect([...importances(tree)]).toEqual([0, 0, 0]);
  expect(grow([labels.map((label) => label * 1e-12)], labels).nodes).toHaveLength(3);
});

test("of equally pure cuts the widest wins, and of equally wide ones the first", () => {
  const [narrow, wide] = [
    [0, 4, 5, 9],
    [0, 1, 8, 9],
  ];
  const chosen = (...columns) => grow(columns, [0, 0, 1, 1]).nodes[0].split.input;
  expect([chosen(narrow, wide), chosen(wide, narrow), chosen(wide, wide)]).toEqual([1, 0, 0]);
});

test("a missing value is refused", () => {
  expect(() => grow([[1, Number.NaN]], [0, 1])).toThrow("missing value");
});
