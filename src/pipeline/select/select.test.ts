import { describe, expect, test } from "vitest";
import { noise, range, sourceOf } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { gramOf } from "../../numeric/gram.ts";
import { indices, mean, pick, where } from "../../numeric/vector.ts";
import { gridOf } from "../candidates.ts";
import { projectionsOf, weightsOf } from "../importance.ts";
import { inputOfSource } from "../input.ts";
import { decisionsOf, scoresOf } from "../learn.ts";
import { prepareLesson } from "../lesson.ts";
import { LinearView } from "../view.ts";
import { chainOf, follow } from "./chain.ts";
import { withStrengths } from "./strength.ts";

function lessonOf(x, y, { classes = 2, model = { type: "svm" }, samples = indices(y.length), bytes = 0, family } = {}) {
  const input = inputOfSource(sourceOf("x", x, { select: [{}] }), () => undefined, classes, { bytes });
  const make = (own, outer) =>
    prepareLesson(input, { samples: own, labels: pick(y, own), family }, gridOf(model), classes, outer);
  return { ...make(samples), make };
}

const select = (lesson, ...steps) => follow(chainOf(steps, lesson.space.width), lesson);
const columnsOf = (space) => {
  const [kept] = space.toSources(new Float32Array(space.width).fill(1)).values();
  return [...where(kept.length, (j) => kept[j] > 0)];
};
const passing = (values, test) => [...where(values.length, (j) => test(values[j]))];
const between = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted.slice(1).map((value, i) => (value + sorted[i]) / 2);
};

describe.each(reference("univariate").cases)(
  "filters on $name",
  ({ parameters: { type }, inputs: { X, y }, expected }) => {
    const levels = [...new Set(y)].sort();
    const classes = type === "regression" ? 0 : levels.length;
    // Table columns are stored as float32 about their own middle.
    const lesson = lessonOf(
      X.map((row) => row.map((value, j) => value - X[0][j])),
      classes ? y.map((value) => levels.indexOf(value)) : y,
      { classes },
    );

    test("the float32 statistic is SciPy's F to 1e-5", () => {
      const [groups, n] = [Math.max(2, classes), y.length];
      const f = withStrengths(lesson, true, (shares) =>
        Array.from(shares, (share) => ((share / (1 - share)) * (n - groups)) / (groups - 1)),
      );
      expectClose(f, expected.F, 1e-5);
    });

    const cuts = [
      ["f-test", "threshold", expected.F],
      ["f-test", "p", expected.pF ?? expected.p],
      ["t-test", "threshold", (expected.tPooled ?? expected.t)?.map(Math.abs)],
      ["correlation", "threshold", expected.r?.map(Math.abs)],
    ].filter(([, , values]) => values);

    test.each(cuts)("%s by %s keeps what SciPy's values would, at every cut", (method, key, values) => {
      for (const cut of between(values)) {
        const [space] = select(lesson, { method, [key]: cut });
        expect(columnsOf(space)).toEqual(passing(values, (value) => (key === "p" ? value < cut : value > cut)));
      }
    });
  },
);

test("mean-difference cuts on the difference of the group means", () => {
  const [x, y] = [noise(1, 30, 40), range(30, (i) => Number(i < 11))];
  const differences = range(40, (j) =>
    Math.abs(mean(x.slice(0, 11).map((row) => row[j])) - mean(x.slice(11).map((row) => row[j]))),
  );
  const [space] = select(lessonOf(x, y), { method: "mean-difference", threshold: 0.4 });
  expect(columnsOf(space)).toEqual(passing(differences, (value) => value > 0.4));
});

describe.each([0, 2, 3])("with %i classes", (classes) => {
  const [x, y] = [noise(2, 25, 9001, () => 50), range(25, (i) => (classes ? i % classes : 100 + Math.sin(i)))];
  const strengthsOf = (lesson) => withStrengths(lesson, true, (shares) => [...shares]);
  /** Three outer folds, each followed by one of its inner folds; the last has no inner fold. */
  function foldsOf(options) {
    const { make } = lessonOf(x, y, { classes, ...options });
    return [0, 1, 2].flatMap((fold) => {
      const outer = make(indices(25).filter((i) => i % 5 !== fold));
      return fold === 2
        ? [outer]
        : [
            make(
              outer.rows.filter((i) => i % 7 !== 1),
              outer,
            ),
            outer,
          ];
    });
  }

  test.each([undefined, {}])("sums taken from other folds equal fresh ones (family: %j)", (family) => {
    for (const lesson of foldsOf({ family })) {
      expectClose(strengthsOf(lesson), strengthsOf({ ...lesson, reuse: undefined }), 1e-5);
    }
  });

  test("copies in scratch memory change not one bit of a statistic or a Gram matrix", () => {
    const [plain, leased] = [0, 1e8].map((bytes) => foldsOf({ bytes, family: {} }));
    expect([plain[0].reuse.lease, typeof leased[0].reuse.lease]).toEqual([undefined, "object"]);
    const outcome = (lesson) => [
      strengthsOf(lesson),
      ...select(lesson, { method: "f-test", keep: [13, 1500, 6001] }).map((space) => space.gram().data),
    ];
    for (const [k, lesson] of plain.entries()) expect(outcome(leased[k])).toEqual(outcome(lesson));
  });
});

test("a constant column is never the strongest, and a cut that nothing passes keeps one feature", () => {
  const x = noise(3, 20, 9).map((row) => [0.1, ...row]);
  const lesson = lessonOf(
    x,
    range(20, (i) => i % 2),
  );
  expect(columnsOf(select(lesson, { method: "t-test", keep: 9 })[0])).toEqual(range(9, (j) => j + 1));
  expect(select(lesson, { method: "t-test", threshold: 1e3 })[0].width).toBe(1);
});

test.each([
  [{ method: "t-test", keep: [3, 50, "40%"] }],
  [{ method: "rfe", step: 700 }],
  [
    { method: "f-test", keep: [200, "50%"] },
    { method: "rfe", keep: ["5%", "30%"], step: ["50%", "20%"] },
  ],
  [
    { method: "t-test", keep: 30 },
    { method: "stepwise", keep: [1, 4] },
  ],
])("each path's Gram matrix is that of its own columns, alone or among the others: %j", (...steps) => {
  const lesson = lessonOf(
    noise(4, 21, 3001, () => 1000),
    range(18, (i) => i % 2),
  );
  const chain = chainOf(steps, 3001);
  for (const [path, space] of follow(chain, lesson).entries()) {
    expect(columnsOf(follow(chain, lesson, path)[0])).toEqual(columnsOf(space));
    const direct = new LinearView({ ...space, gram: () => gramOf(space.features()) }, lesson.rows);
    const scaled = (view) => view.gram().data.map((value) => value / space.width);
    expectClose(scaled(lesson.viewIn(space)), scaled(direct), 1e-5);
  }
});

test.each(reference("rfe").cases)(
  "RFE on $name ranks as scikit-learn does",
  ({ parameters, inputs: { X, y, Xtest }, expected }) => {
    const { C, step, featuresToKeep } = parameters;
    const lesson = lessonOf(
      [...X, ...Xtest],
      y.map((value) => Number(value > 0)),
      { model: { type: "svm", C, balance: false } },
    );
    const spaces = select(lesson, { method: "rfe", step, floor: featuresToKeep });
    const kept = spaces.map(columnsOf);
    expect(X[0].map((_, j) => 1 + kept.findIndex((columns) => columns.includes(j)))).toEqual(expected.ranking);
    const learnt = lesson.learn(spaces[0]);
    const { value } = reference("rfe").tolerance;
    expectClose(weightsOf(learnt, decisionsOf(learnt)[0]), expected.finalW, value, "weights");
    expectClose(
      scoresOf(
        learnt,
        indices(Xtest.length).map((i) => X.length + i),
      ).values,
      expected.testDecision,
      value,
      "scores",
    );
  },
);

test.each([{ type: "gpc" }, { type: "svm", kernel: "rbf" }])(
  "skipping columns by their bounds drops exactly what computing them all would: %j",
  (model) => {
    const width = 30_001;
    const x = noise(7, 14, width, (i, j) => (j % 50 === 0 ? i % 2 : 0)).map((row) =>
      row.map((value, j) => value * (1 + (j % 3))),
    );
    const lesson = lessonOf(
      x,
      range(12, (i) => i % 2),
      { model },
    );
    const spaces = select(lesson, { method: "rfe", step: 2500 }).reverse();
    for (const [round, space] of spaces.slice(0, -1).entries()) {
      const projections = projectionsOf(lesson.learn(space));
      const importance = (j) =>
        projections.reduce((total, c) => total + c.reduce((along, value, i) => along + value * x[i][j], 0) ** 2, 0);
      const kept = new Set(columnsOf(spaces[round + 1]));
      let [weakestKept, strongestDropped] = [Infinity, 0];
      for (const j of columnsOf(space)) {
        if (kept.has(j)) weakestKept = Math.min(weakestKept, importance(j));
        else strongestDropped = Math.max(strongestDropped, importance(j));
      }
      expect(strongestDropped).toBeLessThan(weakestKept * 1.0001);
    }
  },
);

test("a Gaussian kernel's sensitivity is the mean squared slope of its score, by finite differences", () => {
  const [n, width, h] = [12, 3, 1 / 128];
  const x = noise(5, n, width);
  const nudged = range(width).flatMap((j) => [1, -1].flatMap((sign) => x.map((row) => row.with(j, row[j] + sign * h))));
  const lesson = lessonOf(
    [...x, ...nudged],
    range(n, (i) => i % 2),
    { model: { type: "svm", kernel: "rbf" } },
  );
  const learnt = lesson.learn(lesson.space);
  const { values } = scoresOf(
    learnt,
    indices(nudged.length).map((i) => n + i),
  );
  const numeric = range(width, (j) =>
    mean(range(n, (i) => ((values[2 * j * n + i] - values[(2 * j + 1) * n + i]) / (2 * h)) ** 2)),
  );
  const analytic = range(width, (j) =>
    projectionsOf(learnt).reduce(
      (total, c) => total + c.reduce((along, value, i) => along + value * x[i][j], 0) ** 2,
      0,
    ),
  );
  expectClose(analytic, numeric, 1e-4);
});

test("RFE by sensitivity finds features that matter only together", () => {
  const x = noise(6, 120, 8);
  const lesson = lessonOf(
    x,
    x.map((row) => Number(row[2] * row[5] > 0)),
    { model: { type: "svm", kernel: "rbf", C: 10 } },
  );
  expect(columnsOf(select(lesson, { method: "rfe", keep: 2, step: 1 })[0])).toEqual([2, 5]);
});
