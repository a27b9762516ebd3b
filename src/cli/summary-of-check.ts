import type { CheckedAnalysis, CheckResult } from "../commands/check.ts";
import type { DesignSummary, Quality } from "../results/types.ts";
import { aligned, formatDuration, pValue } from "./text.ts";

type Row = [name: string, text: string];

function designRows({ samples, people, classes, folds, repeats, train_on, domains, ...tested }: DesignSummary): Row[] {
  const counts = Object.entries(classes ?? {}).map(([name, count]) => `${name} ${count}`);
  const trained = train_on ? `, training only on ${train_on}` : "";
  const transfer = domains ? `, with transfer to ${domains.transfer}` : "";
  return [
    [
      "Samples",
      `${samples}, from ${people === 1 ? "1 person" : `${people} people`}${classes ? `: ${counts.join(", ")}` : ""}`,
    ],
    ["Validation", `${folds} folds${repeats > 1 ? `, repeated ${repeats} times` : ""}${trained}${transfer}`],
    ["Permutations", `${tested.permutation_scheme.replace(" were ", " are ")}; at best ${pValue(tested.smallest_p)}`],
  ];
}

function qualityRows({ sources, demographics }: Quality): Row[] {
  const concerns = Object.entries(sources).flatMap(([name, { outliers, smoothness }]) => [
    outliers.length > 0 &&
      `${name} has outlying scans: ${outliers.map(({ subject, row }) => `${subject} (row ${row})`).join(", ")}`,
    (smoothness?.p_value ?? 1) < 0.05 && `${name} differs in smoothness between the groups`,
  ]);
  for (const { column, p_value } of demographics)
    if (p_value !== null && p_value < 0.05)
      concerns.push(`${column} is associated with the target (${pValue(p_value)})`);
  return concerns.flatMap((concern): Row[] => (concern ? [["Look into", concern]] : []));
}

function describeAnalysis({ task, target, design, sources, quality }: CheckedAnalysis): string {
  const sourceRows = Object.entries(sources).map(
    ([name, { kind, features, samples, model }]): Row => [
      "Source",
      `${name}: ${features} ${kind === "image" ? "voxel" : "column"}${features === 1 ? "" : "s"} in ${samples} samples${design ? `, model ${model}` : ""}`,
    ],
  );
  const rows: Row[] = design ? [["Target", `${target} (${task})`], ...designRows(design)] : [];
  return aligned([...rows, ...sourceRows, ...qualityRows(quality)]).join("\n");
}

/** Under `each`, the values whose analyses read alike share one description. */
export function summariseCheck({ analyses, threads }: CheckResult): string[] {
  const descriptions = [...Map.groupBy(analyses, (analysis) => describeAnalysis(analysis))].flatMap(([text, alike]) => {
    const values = alike.flatMap(({ value }) => value ?? []);
    return [...(values.length > 0 ? [`For ${values.join(", ")}:`] : []), text, ""];
  });
  const seconds = analyses.reduce((sum, { expected_seconds = 0 }) => sum + expected_seconds, 0);
  const time = ` A run should take about ${formatDuration(seconds)} on ${threads === 1 ? "1 thread" : `${threads} threads`}.`;
  return [...descriptions, `The study is ready to run.${seconds > 0 ? time : ""}`];
}
