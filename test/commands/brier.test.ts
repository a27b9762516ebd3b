import { expect, test } from "vitest";
import { predict, run } from "../../src/index.ts";
import { stream } from "../../src/numeric/random.ts";
import { mean, sum } from "../../src/numeric/vector.ts";

function createStudy(seed, classSizes) {
  const random = stream(seed, "brier");
  const labels = classSizes.flatMap((size, label) => new Array(size).fill(label));
  const samples = labels.map((label, i) => ({
    participant_id: `${seed}-${i}`,
    y: `c${label}`,
    site: i % 3 ? "a" : "b",
  }));
  const matrix = labels.map((label) => [0, 1, 2].map((j) => random.normal() + Number(j === label)));
  const positive = classSizes.length === 2 ? "c1" : undefined;
  return { samples, target: "y", positive, sources: { x: { matrix } }, permutations: 0 };
}

/** From the rows of predictions.tsv. */
function computeExpectedBrier(rows, priors) {
  const computeLoss = ({ observed, probability, extra }) =>
    priors.length === 2
      ? ((extra?.adjusted_probability ?? probability) - Number(observed === "c1")) ** 2
      : sum(priors.map((_, k) => (extra[`probability_c${k}`] - Number(observed === `c${k}`)) ** 2));
  return sum(
    priors.map((prior, k) => prior * mean(rows.filter(({ observed }) => observed === `c${k}`).map(computeLoss))),
  );
}

test.each([
  { classSizes: [45, 15], priors: [0.5, 0.5] },
  { classSizes: [45, 15], balance: false, priors: [0.75, 0.25] },
  { classSizes: [45, 15], prevalence: 0.1, priors: [0.9, 0.1] },
  { classSizes: [45, 15], balance: false, prevalence: 0.1, priors: [0.9, 0.1] },
  { classSizes: [30, 18, 12], priors: [1 / 3, 1 / 3, 1 / 3] },
  { classSizes: [30, 18, 12], balance: false, priors: [0.5, 0.3, 0.2] },
])("run, report_by and predict weight the Brier score to the priors: %j", async (settings) => {
  const { classSizes, balance, prevalence, priors } = settings;
  const study = { ...createStudy(1, classSizes), model: { type: "lda", balance }, prevalence, report_by: ["site"] };
  const { models, predictions, model } = await run(study, { jobs: 1 });
  const external = await predict(model, { ...createStudy(2, classSizes.toReversed()), prevalence }, { jobs: 1 });
  for (const [evaluation, rows] of [
    [models.x, predictions],
    [models.x.by.site.b, predictions.filter(({ subject }) => Number(subject.slice(2)) % 3 === 0)],
    [external.results.models.x, external.predictions],
  ]) {
    expect(evaluation.metrics.brier).toBeCloseTo(computeExpectedBrier(rows, priors), 12);
    expect(evaluation.brier_prevalence).toBe(priors.length === 2 ? priors[1] : undefined);
  }
});
