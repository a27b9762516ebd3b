import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { stream } from "../numeric/random.ts";
import { DomainTests } from "./domain-tests.ts";

const createPlan = (seed, effect) =>
  planOf(
    categorical(
      "y",
      range(80, (i) => i % 2),
    ),
    [
      sourceOf(
        "x",
        noise(seed, 80, 2, (i) => effect * (i % 2)),
        { model: { type: "lda" } },
      ),
    ],
    {
      columns: [
        categorical(
          "site",
          range(80, (i) => i >= 40),
        ),
      ],
      trainOn: { description: "", conditions: [{ column: "site", values: [0] }] },
      seed,
    },
  );

function testTransfer(plan, models, drawRefittedScore) {
  const tests = new DomainTests(plan, models, false);
  for (const _ of range(99)) tests.addScores([[drawRefittedScore()], [0.5]]);
  return tests.getResults()[0][0];
}

test("the transfer p-value keeps its level even if the refitted null has no spread", () => {
  const plan = createPlan(1, 0);
  const [heldOut] = heldOutOfPlan(plan);
  const random = stream(1);
  const pValues = range(300, (seed) => {
    const predicted = heldOut.predicted.map(() => random.below(2));
    return testTransfer({ ...plan, seed }, [{ ...heldOut, predicted }], () => 0.5).p_value;
  });
  const rate = pValues.filter((p) => p <= 0.05).length / pValues.length;
  expect(rate).toBeLessThan(0.05 + 2 * Math.sqrt((0.05 * 0.95) / pValues.length));
});

test("a real transfer reaches the smallest p-value, unless refitted permutations score as well", () => {
  const plan = createPlan(1, 3);
  const models = heldOutOfPlan(plan);
  expect(testTransfer(plan, models, () => 0.5).p_value).toBe(1 / 100);
  expect(testTransfer(plan, models, () => 1).p_value).toBe(1);
});
