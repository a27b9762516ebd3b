import type { Features } from "../../numeric/features.ts";
import { pickIndices } from "../../numeric/vector.ts";
import { fQuantile } from "../../stats/distributions.ts";
import { type Candidates, stepwiseWilks, wilksTest } from "../../stats/stepwise.ts";
import { withColumns } from "../space.ts";
import { columnMoments, pairedContrasts } from "../steps/moments.ts";
import { countOf, listedCuts, type Selector } from "./selector.ts";

/** The 5% point of F with one and many degrees of freedom. */
const F_TO_ENTER = 3.84;

/**
 * Among as many features as rows, some noise passes the usual F at every step, until the training rows are fitted
 * exactly. There the 5% is shared among the features (Bonferroni).
 */
const usualF = (features: number, rows: number, classes: number): number =>
  features < rows || rows <= classes ? F_TO_ENTER : fQuantile(1 - 0.05 / features, classes - 1, rows - classes);

function candidatesOf(features: Features, rows: Int32Array): Candidates {
  const cell = new Float32Array(1);
  return {
    count: features.columns,
    column: (j) =>
      new Float64Array(rows.length).map((_, i) => {
        features.read(rows[i], j, cell);
        return cell[0];
      }),
    moments: (some) => columnMoments(features, pickIndices(rows, some)),
    contrasts: (one, other) => pairedContrasts(features, rows, one, other),
  };
}

/** Forward selection by Wilks' λ. The first feature always enters. */
export const stepwise: Selector = {
  keys: ["keep", "threshold"],
  tasks: ["classification"],
  stage(settings, width) {
    const cuts = listedCuts(settings, width);
    return {
      cuts,
      ignoresEnclosing: true,
      select({ space, rows, labels, classes }, wanted) {
        const limits = wanted.map((index) => {
          const { keep, threshold = keep === undefined ? usualF(space.width, rows.length, classes) : 0 } = cuts[index];
          return { steps: countOf(keep ?? space.width, space.width), fToEnter: threshold };
        });
        const path = stepwiseWilks(candidatesOf(space.features(), rows), labels, {
          steps: Math.max(...limits.map((limit) => limit.steps)),
          fToEnter: Math.min(...limits.map((limit) => limit.fToEnter)),
        });
        return limits.map(({ steps, fToEnter }) => {
          const stop = path.findIndex((step, k) => k > 0 && (k >= steps || step.fToEnter < fToEnter));
          const columns = path.slice(0, stop < 0 ? undefined : stop).map(({ column }) => column);
          const lambda = path[columns.length - 1]?.lambda ?? 1;
          const { statistic } = wilksTest(lambda, rows.length, columns.length || 1, classes);
          return {
            ...withColumns(space, columns.length || 1, () => new Int32Array(columns.length ? columns : [0]).sort()),
            facts: { wilks_lambda: lambda, wilks_chi_square: statistic },
          };
        });
      },
    };
  },
};
