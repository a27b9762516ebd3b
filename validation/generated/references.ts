/** The textbook analysis of a simulated data set. It knows the true model, such as the curve of age. */
import type { PredictionRow } from "../../src/index.ts";
import { groupIndices, mean } from "../../src/numeric/vector.ts";
import { times } from "../simulated/data.ts";
import type { Dataset } from "./dataset.ts";
import type { Design } from "./factors.ts";
import { SITE_COUNT, type SimulatedRow } from "./rows.ts";
import { runTextbookTest, type TextbookResult, type TextbookRow } from "./textbook.ts";

function listCovariates({ confoundCount, sites }: Design, { confounds, site }: SimulatedRow): number[] {
  return [
    ...confounds.slice(0, confoundCount),
    ...(confoundCount ? [confounds[0] ** 2] : []),
    ...(sites === "none" ? [] : times(SITE_COUNT - 1, (k) => Number(site === k + 1))),
  ];
}

/** The mean of the rows that share a key. */
function averageRows(rows: TextbookRow[], getKey: (index: number) => number): TextbookRow[] {
  return Array.from(groupIndices(rows.length, getKey).values(), (members) => ({
    response: mean(members.map((i) => rows[i].response)),
    regressors: rows[0].regressors.map((_, j) => mean(members.map((i) => rows[i].regressors[j]))),
    cluster: rows[members[0]].cluster,
  }));
}

const listCompleteRows = ({ rows, incompleteRows }: Dataset, responses: ArrayLike<number>): number[] =>
  [...rows.keys()].filter((index) => !incompleteRows.has(index) && !Number.isNaN(responses[index]));

/** One feature against the target. */
export function testFeature(design: Design, dataset: Dataset, feature: number): TextbookResult {
  const responses = dataset.matrix.map((values) => values[feature]);
  const rows = listCompleteRows(dataset, responses).map((index) => {
    const row = dataset.rows[index];
    return {
      response: responses[index],
      regressors: [row.target, ...listCovariates(design, row)],
      cluster: row.cluster,
    };
  });
  // Differences within people do not mind that the conditions' variances differ.
  const hasEqualVariances = design.sdRatio === 1 || design.structure === "conditions";
  return runTextbookTest(
    design.structure === "blocks" ? averageRows(rows, (i) => rows[i].cluster) : rows,
    hasEqualVariances,
  );
}

/** Each person's mean response against one of the related columns, adjusted for the target. */
export function testRelatedColumn(
  design: Design,
  dataset: Dataset,
  responses: ArrayLike<number>,
  column: number,
): TextbookResult {
  const used = listCompleteRows(dataset, responses);
  const rows = used.map((index) => {
    const row = dataset.rows[index];
    const target = design.structure === "conditions" ? [] : [row.target];
    return {
      response: responses[index],
      regressors: [row.related[column], ...target, ...listCovariates(design, row)],
      cluster: row.cluster,
    };
  });
  return runTextbookTest(
    averageRows(rows, (i) => dataset.rows[used[i]].person),
    design.sdRatio === 1,
  );
}

/** What `relate` measures in each row: NaN where it was not predicted. */
export function listMeasures({ structure }: Design, { rows }: Dataset, predictions: PredictionRow[]): Float64Array {
  const measures = new Float64Array(rows.length).fill(Number.NaN);
  for (const { row, score, probability } of predictions.filter(({ model }) => model === "x")) {
    const isFlipped = structure === "conditions" && rows[row - 1].target === 0;
    const value = probability ?? score;
    measures[row - 1] = isFlipped ? Number(probability !== null) - value : value;
  }
  return measures;
}
