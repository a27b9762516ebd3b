import { describe, expect, test } from "vitest";
import { categorical, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { groupIndices } from "../numeric/vector.ts";
import { comparisonsOf, withColumnPermuted } from "./derived-plans.ts";
import { describeDesign } from "./describe-design.ts";
import { createDesign } from "./design.ts";

const N = 24;
const column = (name, valueAt) => categorical(name, range(N, valueAt));
const alternating = column("y", (i) => i % 2);
const plan = (target, { settings, ...rest } = {}) => planOf(target, [sourceOf("x", noise(1, N, 2), settings)], rest);

const draws = (own) => range(40, (k) => [...createDesign(own).labels(k + 1)]);
const groupsOf = ({ values }) => [...groupIndices(N, (i) => values[i]).values()];
const contents = (labels, groups) => groups.map((group) => group.map((i) => labels[i]).sort());

function lacking(own, samples) {
  for (const sample of samples) [own.sources[0].trainingRows[sample], own.sources[0].testRows[sample]] = [[], -1];
  return own;
}
const only = (name, ...values) => ({ description: "", conditions: [{ column: name, values }] });

function expectShuffledWithin(own, groups) {
  const all = draws(own);
  for (const labels of all) expect(contents(labels, groups)).toEqual(contents(own.target.values, groups));
  expect(new Set(all.map(String)).size).toBeGreaterThan(30);
}

describe("what is exchanged", () => {
  test("labels swap within matched pairs", () => {
    const pair = column("pair", (i) => i >> 1);
    const own = plan(alternating, { columns: [pair], validation: { leave_out: "pair" } });
    expectShuffledWithin(own, groupsOf(pair));
    expect(describeDesign(own).permutation_scheme).toBe("labels were shuffled within each pair");
  });

  test("a person's rows keep one label between them", () => {
    const subject = column("id", (i) => i >> 1);
    const own = plan(
      column("y", (i) => (i >> 1) % 2),
      { subject },
    );
    expectShuffledWithin(own, [range(N)]);
    for (const labels of draws(own))
      for (const [first, second] of groupsOf(subject)) expect(labels[first]).toBe(labels[second]);
  });

  test("conditions within a person stay within that person and run", () => {
    const [subject, run] = [column("id", (i) => Math.floor(i / 12)), column("run", (i) => (i >> 2) % 3)];
    expectShuffledWithin(
      plan(alternating, { subject, columns: [run], validation: { leave_out: "run" } }),
      groupsOf(column("both", (i) => i >> 2)),
    );
  });

  test.each([{ confounds: ["site"] }, { harmonise: { by: "site" } }])(
    "labels stay within a site that is declared as %j",
    (settings) => {
      const site = column("site", (i) => i % 3);
      expectShuffledWithin(
        plan(
          column("y", (i) => Number(i % 3 === 0 ? i > 3 : i < 6)),
          { columns: [site], settings },
        ),
        groupsOf(site),
      );
    },
  );

  test("labels stay among those who have the same sources", () => {
    const without = [0, 1, 3, 5, 7, 9];
    expectShuffledWithin(lacking(plan(alternating), without), [without, range(N).filter((i) => !without.includes(i))]);
  });

  test("labels stay among those who train, and within the units of the inner folds", () => {
    const block = column("block", (i) => i >> 3);
    const validation = { folds: 3, repeats: 1, inner: { leave_out: "block" } };
    for (const rest of [{ trainOn: only("block", 0) }, { validation }])
      expectShuffledWithin(plan(alternating, { columns: [block], ...rest }), groupsOf(block));
  });

  test("a column that decides who trains is shuffled within the target", () => {
    const site = column("site", (i) => Number(i % 2 ? i > 4 : i > 16));
    const own = plan(alternating, { columns: [site], trainOn: only("site", 0) });
    const all = range(20, (k) => withColumnPermuted(own, "site", k).columns.site.values);
    for (const values of all)
      expect(contents(values, groupsOf(alternating))).toEqual(contents(site.values, groupsOf(alternating)));
    expect(new Set(all.map(String)).size).toBe(20);
  });

  test("the smallest p follows from the number of labellings, of which a label swap makes two alike", () => {
    const [subject, block] = [column("id", (i) => i >> 2), column("block", (i) => i >> 3)];
    const own = plan(
      column("y", (i) => (i >> 2) % 2),
      { subject, columns: [block], validation: { leave_out: "block" } },
    );
    expect(describeDesign(own).smallest_p).toBe(2 / 2 ** 3);
  });

  test("a target that is the site under another name is refused", () => {
    const own = plan(alternating, { columns: [column("site", (i) => i % 2)], settings: { confounds: ["site"] } });
    expect(() => describeDesign(own)).toThrow("no permutation can change");
  });
});

describe("what is split", () => {
  const subject = column("id", (i) => i >> 1);
  const own = plan(
    column("y", (i) => Number(i >> 1 < 4)),
    { subject, validation: { folds: 4, repeats: 3 } },
  );
  const design = createDesign(own);
  const people = (samples) => new Set(Array.from(samples, (i) => subject.values[i]));

  test.each([0, 1, 2])(
    "under labelling %i, every fold is stratified and no person is on both sides, inside or out",
    (k) => {
      const labels = design.labels(k);
      const folds = design.split(labels);
      expect(folds.flatMap(({ held }) => [...held]).sort((a, b) => a - b)).toEqual(
        range(3 * N, (i) => Math.floor(i / 3)),
      );
      for (const { training, held } of folds) {
        expect(Array.from(held, (i) => labels[i]).sort()).toEqual([0, 0, 0, 0, 1, 1]);
        expect([...training.labels]).toEqual(Array.from(training.samples, (i) => labels[i]));
        for (const inner of [{ training, held }, ...training.inner()]) {
          expect([...people(inner.held)].filter((person) => people(inner.training.samples).has(person))).toEqual([]);
        }
        expect(
          training
            .inner()
            .flatMap((inner) => [...inner.held])
            .sort((a, b) => a - b),
        ).toEqual([...training.samples]);
      }
    },
  );

  test("with two sites left out in turn, a labelling's inner folds do not depend on which came before it", () => {
    const sites = plan(alternating, { columns: [column("site", (i) => i < 12)], validation: { leave_out: "site" } });
    const innerOf = (used, k) =>
      used
        .split(used.labels(k))[0]
        .training.inner()
        .map(({ held }) => [...held]);
    const used = createDesign(sites);
    innerOf(used, 0);
    expect(innerOf(used, 1)).toEqual(innerOf(createDesign(sites), 1));
  });

  test("the few of a class who have a source lie in different folds, under every labelling", () => {
    const sparse = lacking(
      plan(alternating, { validation: { folds: 4, repeats: 3 } }),
      range(8, (i) => 2 * i + 1),
    );
    const used = createDesign(sparse);
    for (const labels of range(10, used.labels)) {
      for (const { held } of used.split(labels))
        expect(held.filter((i) => labels[i] === 1 && sparse.sources[0].testRows[i] >= 0)).toHaveLength(1);
    }
  });

  test("repeats differ", () => {
    expect(new Set(design.split(own.target.values).map(({ held }) => String(held))).size).toBeGreaterThan(8);
  });

  test("under train_on only the chosen rows train, and everyone is predicted", () => {
    const trainOn = { description: "", conditions: [{ column: "group", values: [0] }] };
    const folds = createDesign(
      plan(alternating, { subject, columns: [column("group", (i) => (i >> 1) % 2)], trainOn }),
    ).split(alternating.values);
    expect(folds.every(({ training }) => training.samples.every((i) => (i >> 1) % 2 === 0))).toBe(true);
    expect(folds.flatMap(({ held }) => [...held])).toHaveLength(N);
  });

  test("a source that one class all but lacks is refused by name", () => {
    const own = lacking(
      plan(alternating),
      range(10, (i) => 2 * i),
    );
    expect(() => describeDesign(own)).toThrow('class "0" has fewer than 2 training samples with the source "x"');
  });

  test("inner folds of a single unit are refused", () => {
    const validation = { leave_out: "site", inner: { leave_out: "site" } };
    const own = plan(alternating, { columns: [column("site", (i) => i < 12)], validation });
    expect(() => describeDesign(own)).toThrow('"site" has only one value within a training fold');
  });

  test("a one-class model may train on one class, unless it is tuned, selects or is stacked", () => {
    const model = { type: "one-class" };
    const describing = (settings, combine) => () =>
      describeDesign(plan(alternating, { settings: { model, ...settings }, trainOn: only("y", 0), combine }));
    expect(describing({})).not.toThrow();
    expect(describing({ model: { ...model, nu: [0.1, 0.5] } })).toThrow("need both classes");
    expect(describing({ select: [{ method: "t-test" }] })).toThrow("need both classes");
    expect(describing({}, { method: "mean" })).toThrow("need both classes");
  });

  test("a relation within one class is tested in the pairs that hold it", () => {
    const own = plan(
      column("y", (i) => i % 3),
      {
        settings: { model: { type: "lda", classes: "pairwise" } },
        columns: [numeric("later", range(N))],
        relate: [{ column: "later", where: only("y", 2), alternative: "two-sided" }],
      },
    );
    expect(comparisonsOf(own).map(({ suffix, plan: pair }) => [suffix, pair.relate.length])).toEqual([
      ["_0-vs-1", 0],
      ["_0-vs-2", 1],
      ["_1-vs-2", 1],
    ]);
  });

  test("a class too small for the folds is refused by name", () => {
    expect(() => describeDesign(plan(column("y", (i) => (i < 3 ? "rare" : "common"))))).toThrow(
      'class "rare" has 3 people',
    );
  });
});
