import { dot, mean, pick } from "../../src/numeric/vector.ts";
import { standardDeviation } from "../../src/stats/descriptive.ts";

/** Some rows as a stepwise search reads them, in float64. */
export function candidatesOf(x) {
  const columns = x[0].map((_, j) => Float64Array.from(x, (row) => row[j]));
  const centred = (values) => values.map((value) => value - values[0]);
  return {
    count: columns.length,
    column: (j) => columns[j],
    moments: (rows) => ({
      means: columns.map((values) => values[0] + mean(pick(centred(values), rows))),
      deviations: columns.map(
        (values) => standardDeviation(pick(centred(values), rows)) * Math.sqrt(1 - 1 / rows.length),
      ),
    }),
    contrasts: (...vectors) => vectors.map((vector) => columns.map((values) => dot(vector, centred(values)))),
  };
}
