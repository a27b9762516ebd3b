import { afterEach, describe, expect, test, vi } from "vitest";
import { dataFor, PIPELINES, planFor } from "../../test/support/pipelines.ts";
import { categorical, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { svm } from "../models/svm/svm.ts";
import { timeLabellings } from "./duration.ts";

afterEach(() => vi.restoreAllMocks());

const PEOPLE = 24;
const BY_PAIR = { leave_out: "pair" };

/** A permutation's seconds, on a clock that reads the number of fits done. */
function foreseen(clock, C, validation) {
  const spy = vi.spyOn(svm, "fit");
  vi.spyOn(performance, "now").mockImplementation(() => 1000 * clock(spy.mock.calls.length));
  const column = (name, valueAt) => categorical(name, range(PEOPLE, valueAt));
  const source = sourceOf("x", noise(1, PEOPLE, 30), { model: { type: "svm", C } });
  const plan = planOf(
    column("y", (i) => i % 2),
    [source],
    { columns: [column("pair", (i) => i >> 1)], validation },
  );
  return timeLabellings(plan, 0).permuted;
}

describe.each([0.0005, 0.01, 100])("on a clock that only fits move, by %f s each", (cost) => {
  test.each([
    ["repeated folds", 1, { folds: 4, repeats: 3 }, 12],
    ["tuning", [1, 2], { folds: 4, repeats: 3 }, 12 * (5 * 2 + 1)],
    ["twin inner folds", [1, 2], { ...BY_PAIR, inner: BY_PAIR }, ((12 * 11) / 2) * 2 + 12],
  ])("a permutation with %s is foreseen to within a fifth", (_, C, validation, fits) => {
    expect(Math.abs(foreseen((done) => cost * done, C, validation) / (fits * cost) - 1)).toBeLessThan(0.2);
  });
});

test("fits that are twice as slow for the first 30 labellings are foreseen at their later speed", () => {
  const clock = (done) => 0.002 * (done + Math.min(done, 30 * 12));
  expect(foreseen(clock, 1, { folds: 4, repeats: 3 })).toBeCloseTo(12 * 0.002, 6);
});

test.each(PIPELINES)("$name can be timed on two inner folds of one person each", (pipeline) => {
  let readings = 0;
  vi.spyOn(performance, "now").mockImplementation(() => 400 * readings++);
  const plan = planFor(pipeline, dataFor(pipeline));
  const validation = { leave_out: "fold", inner: { leave_out: "id" } };
  const { observed, permuted } = timeLabellings({ ...plan, validation }, 0);
  expect(permuted).toBeGreaterThan(0);
  expect(observed).toBeGreaterThanOrEqual(permuted);
});
