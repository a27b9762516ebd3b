import { stream } from "../../src/numeric/random.ts";
import { dot, indices, mean } from "../../src/numeric/vector.ts";

/** Held-out predictions from plain arrays. Unless stated, each entry is its own sample, and all share one fold. */
export function heldOutOf({ classes = 2, observed, score, predicted, probability, sample, repeat, fold }) {
  return {
    classes,
    sample: Int32Array.from(sample ?? indices(observed.length)),
    repeat: Int32Array.from(repeat ?? observed.map(() => 0)),
    fold: Int32Array.from(fold ?? observed.map(() => 0)),
    observed: Float64Array.from(observed),
    predicted: Float64Array.from(predicted ?? (classes ? score.map((value) => Number(value > 0)) : score)),
    score: Float64Array.from(score ?? predicted),
    ...(probability && { probability: Float64Array.from(probability) }),
  };
}

export function categorical(name, values) {
  const levels = [...new Set(values)].sort();
  return { name, values: Float64Array.from(values, (value) => levels.indexOf(value)), levels: levels.map(String) };
}

/** Each feature's covariance with the target, as weights: the nearest mean for classes, and a shrunken fit otherwise. */
function trainSimply(rows, classes) {
  const centreOf = (some) => rows[0].x.map((_, j) => mean(some.map(({ x }) => x[j])));
  if (classes) {
    const [low, high] = [0, 1].map((label) => centreOf(rows.filter(({ y }) => y === label)));
    const weights = high.map((value, j) => value - low[j]);
    const bias = -(dot(weights, low) + dot(weights, high)) / 2;
    return (x) => (dot(weights, x) + bias) / 2;
  }
  const [centre, average] = [centreOf(rows), mean(rows.map(({ y }) => y))];
  const weights = centre.map((value, j) => mean(rows.map(({ x, y }) => (x[j] - value) * (y - average))) / 2);
  return (x) => average + dot(weights, x) - dot(weights, centre);
}

/**
 * Cross-validates a simple learner on simulated people, whose first feature carries `effect`. `paired` gives everyone
 * rows of both classes. Folds are stratified and hold whole people. The learner sees the first `used` features.
 */
export function simulateValidation(seed, settings, used = undefined) {
  const {
    classes = 2,
    people = 60,
    rowsEach = 1,
    positives = 0.5,
    paired,
    effect,
    width = 10,
    folds = 5,
    repeats = 1,
  } = settings;
  const random = stream(seed, JSON.stringify(settings));
  const rows = Array.from({ length: people }, (_, person) => {
    const own = Array.from({ length: width }, () => random.normal());
    const trait = classes ? Number(person < positives * people) : random.normal();
    return Array.from({ length: rowsEach }, (_, row) => {
      const y = paired ? row % 2 : trait;
      return {
        person,
        y,
        x: own.map((value, j) => Math.SQRT1_2 * (value + random.normal()) + (j ? 0 : effect * y)).slice(0, used),
      };
    });
  }).flat();
  const entries = { observed: [], score: [], sample: [], repeat: [], fold: [] };
  for (let repeat = 0; repeat < repeats; repeat++) {
    const classOf = (person) => Number(person < positives * people);
    const order = [...random.shuffle(indices(people))].sort((a, b) => classOf(a) - classOf(b));
    const foldOf = order.map((_, person) => order.indexOf(person) % folds);
    for (let fold = 0; fold < folds; fold++) {
      const model = trainSimply(
        rows.filter(({ person }) => foldOf[person] !== fold),
        classes,
      );
      for (const [sample, { person, x, y }] of rows.entries()) {
        if (foldOf[person] !== fold) continue;
        for (const [key, value] of Object.entries({ observed: y, score: model(x), sample, repeat, fold }))
          entries[key].push(value);
      }
    }
  }
  const probability = classes ? entries.score.map((score) => 1 / (1 + Math.exp(-score))) : undefined;
  const subject = { name: "person", values: Float64Array.from(rows, ({ person }) => person), levels: [] };
  return { heldOut: heldOutOf({ classes, ...entries, probability }), subject };
}
