import { median, rollups } from "d3-array";
import type { Task } from "../../models/settings.ts";
import type { Choices } from "../../pipeline/estimator.ts";
import type { ModelResult, Results } from "../../results/types.ts";
import { count, percent, plain, significant, whole } from "../format.ts";
import { type Content, html } from "../markup.ts";
import { listTableMetrics } from "../metrics.ts";
import type { SamplePrediction } from "../samples.ts";
import { table } from "../table.ts";
import { describePooledAuc, scoreColumns } from "./summary.ts";

export function subgroupTables({ by = {} }: ModelResult, task: Task): Content {
  return Object.entries(by).map(([column, levels]) => {
    const rows = Object.entries(levels).map(([level, evaluation]) => ({ ...evaluation, level }));
    const scores = table(rows, [
      { heading: column, cell: ({ level }) => level, words: true },
      { heading: "Samples", cell: ({ samples }) => whole(samples) },
      ...scoreColumns(listTableMetrics(rows, task)),
    ]);
    const remark = describePooledAuc(rows);
    return html`<h3>By ${column}</h3>${scores}${remark && html`<p class="aside">${remark}</p>`}`;
  });
}

const choiceText = (value: Choices[string]): string =>
  typeof value === "string" ? value : Number.isInteger(value) ? plain(value) : significant(value);

function spreadText(values: Choices[string][]): string {
  const tally = rollups(values, (same) => same.length, choiceText).sort((a, b) => b[1] - a[1]);
  const numbers = values.filter((value) => typeof value === "number").sort((a, b) => a - b);
  if (tally.length <= 6 || numbers.length < values.length) {
    return tally.map(([value, times]) => `${value} (${count(times, "fold")})`).join(", ");
  }
  const [least, middle, most] = [numbers[0], median(numbers) ?? 0, numbers[numbers.length - 1]].map(choiceText);
  return `median ${middle}, from ${least} to ${most}`;
}

export function choicesTable({ folds = [], final = {} }: ModelResult): Content {
  const inFolds = folds.flatMap(({ choices }) => Object.entries(choices));
  const spreads = new Map(
    rollups(
      inFolds,
      (entries) => spreadText(entries.map(([, value]) => value)),
      ([name]) => name,
    ),
  );
  const finals = new Map(Object.entries(final).map(([name, value]) => [name, choiceText(value)]));
  const names = [...new Set([...spreads.keys(), ...finals.keys()])];
  if (names.length === 0) return undefined;
  const choices = table(names, [
    { heading: "Setting", cell: (name) => name, words: true },
    { heading: "In the training folds", cell: (name) => spreads.get(name), words: true },
    { heading: "In the final model", cell: (name) => finals.get(name) },
  ]);
  return html`<details><summary>Selected hyperparameters</summary>${choices}</details>`;
}

export function predictionsTable(samples: SamplePrediction[], { classes }: ModelResult, { design }: Results): Content {
  if (samples.length === 0) return undefined;
  const isPerPerson = design.samples === design.people;
  const shown = (value: string | number | null): string | undefined =>
    typeof value === "number" && !classes ? significant(value) : value?.toString();
  const rows = table(samples, [
    { heading: "Person", cell: ({ subject }) => subject, words: true },
    { heading: "Row", cell: ({ row }) => !isPerPerson && row },
    {
      heading: "Domain",
      cell: ({ isTransfer }) => isTransfer !== undefined && (isTransfer ? "transfer" : "training"),
      words: true,
    },
    { heading: "Observed", cell: ({ observed }) => shown(observed) },
    { heading: "Predicted", cell: ({ predicted }) => shown(predicted) },
    {
      heading: `Probability of ${classes?.length === 2 ? classes[1] : "the observed class"}`,
      cell: ({ probability }) => probability !== undefined && percent(probability),
    },
    { heading: "At the stated prevalence", cell: ({ adjusted }) => adjusted !== undefined && percent(adjusted, 1) },
    {
      heading: "Score",
      cell: ({ probability, score }) => classes?.length === 2 && probability === undefined && significant(score),
    },
    {
      heading: "Correct",
      cell: ({ correct, repeats, observed }) =>
        classes &&
        observed !== null &&
        (repeats > 1 ? `${correct} of ${repeats} repeats` : correct ? "yes" : html`<b>no</b>`),
    },
  ]);
  return html`<details class="long"><summary>Each ${isPerPerson ? "person" : "sample"}'s prediction</summary>${rows}</details>`;
}
