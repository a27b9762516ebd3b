/** The audit of the loaded features, which every command shares. */
import { createPartition, joinPartitions } from "../../inference/partitions.ts";
import { openFeatures } from "../../io/feature-store.ts";
import { listSome } from "../../io/suggest.ts";
import { pick } from "../../numeric/vector.ts";
import type { Inputs } from "../inputs.ts";
import type { SourceData } from "../sources/types.ts";
import { type SampledColumn, sampleColumns } from "./feature-sample.ts";
import { findNearDuplicates } from "./near-duplicates.ts";
import { describeRatio } from "./outlying-group.ts";
import type { People } from "./people.ts";
import { findDistantRows, findDominantVoxelRatio, findExtremeImages, findRescaledRows } from "./row-scales.ts";

function describeScaleFinding(
  { features, layout, facts }: SourceData,
  columns: SampledColumn[],
  listIds: (rows: number[]) => string,
): string | undefined {
  const rescaled = findRescaledRows(columns, layout.kind === "image");
  if (rescaled)
    return `The values of ${listIds(rescaled.indices)} are ${describeRatio(rescaled.ratio)} than the others'.`;
  const distant = findDistantRows(columns);
  if (distant)
    return `The values of ${listIds(distant.indices)} deviate from the median by amounts ${describeRatio(distant.ratio)} than the others'.`;
  const extreme = facts.peaks && findExtremeImages(facts.peaks, columns, features.columns);
  if (extreme)
    return `The largest voxel value of ${listIds(extreme.indices)} is ${describeRatio(extreme.ratio)} than the others'.`;
}

/** Without `checksScales`, as in prediction, rows are compared with a model's training range instead of each other. */
export function auditSource(inputs: Inputs, source: SourceData, people: People, { checksScales = true } = {}): void {
  const { name, features, layout, trainingRows, facts } = source;
  const { subject, groupBy } = people;
  const key = ["sources", name];
  const noun = layout.kind === "image" ? "images" : "rows";
  const owners = trainingRows.flatMap((rows, sample) => rows.map(() => sample));
  const getId = (row: number): string => subject.levels?.[subject.values[owners[row]]] ?? "";
  const listIds = (rows: number[]): string => listSome([...new Set(rows.map(getId))], 10);
  const columns = sampleColumns(openFeatures(features), layout, owners.length);

  const finding = checksScales && describeScaleFinding(source, columns, listIds);
  if (finding) {
    const remedy = `Check the units and the processing of these ${noun}, or list their ids under \`exclude_subjects\`.`;
    inputs.refuseUnlessAllowed(key, "extreme-values", finding, remedy);
  }

  const dominantRatio = checksScales && facts.peaks && findDominantVoxelRatio(facts.peaks, columns, features.columns);
  if (dominantRatio && !finding && (inputs.study.sources[name].scale ?? inputs.study.scale) !== "z-score") {
    const message = `A few voxels vary between people by amounts ${describeRatio(dominantRatio)} than the others, and would dominate the model.`;
    inputs.refuseUnlessAllowed(
      key,
      "extreme-values",
      message,
      "Leave them out with a `mask`, or state `scale: z-score`.",
    );
  }

  const clusters = createPartition("", joinPartitions(subject.values.length, [subject, ...groupBy]));
  const pairs = findNearDuplicates(columns, pick(clusters.values, owners));
  if (!pairs.length) return;
  const listed = listSome([...new Set(pairs.map(([a, b]) => `${getId(a)} and ${getId(b)}`))], 10);
  inputs.refuseUnlessAllowed(
    key,
    "duplicate-samples",
    `These people have the same or nearly the same ${noun}, and would count as independent: ${listed}.`,
    "Give each person one id, or name a column that joins their ids in `validation.group_by`.",
  );
}
