/** Weights, at most 1, under which every subject has the same total. Undefined if all would be 1. */
export function computeSubjectWeights(subjects: Float64Array): Float64Array | undefined {
  const counts = new Map<number, number>();
  for (const subject of subjects) counts.set(subject, (counts.get(subject) ?? 0) + 1);
  const minCount = counts.values().reduce((min, count) => Math.min(min, count), Infinity);
  const weights = subjects.map((subject) => minCount / (counts.get(subject) as number));
  return weights.some((weight) => weight < 1) ? weights : undefined;
}
