import { innerEntries } from "../choose.ts";
import type { Prediction, Training } from "../estimator.ts";
import type { Evidence } from "./combiner.ts";

/**
 * The sources' inner held-out predictions, one for each training sample. Repeats are averaged: as rows of their own
 * they would pass for more people, in a leaf's size and against a penalty.
 */
export function innerEvidence(training: Training, predictions: Prediction[]): Evidence {
  const { samples, labels } = training;
  const { sample, observed } = innerEntries(training.inner());
  const repeats = sample.length / samples.length;
  if (repeats === 1) return { samples: sample, labels: observed, predictions };
  const positions = new Map(Array.from(samples, (own, i) => [own, i]));
  function averaged(values: Float64Array): Float64Array {
    const outputs = values.length / sample.length;
    const means = new Float64Array(samples.length * outputs);
    for (let entry = 0; entry < sample.length; entry++) {
      const first = (positions.get(sample[entry]) as number) * outputs;
      for (let k = 0; k < outputs; k++) means[first + k] += values[entry * outputs + k] / repeats;
    }
    return means;
  }
  return {
    samples,
    labels,
    predictions: predictions.map(({ score, probability }) => ({
      score: averaged(score),
      probability: probability && averaged(probability),
    })),
  };
}
