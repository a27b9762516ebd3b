import { bytesHeld } from "../../io/feature-store.ts";
import { listSome } from "../../io/suggest.ts";
import type { Inputs } from "../inputs.ts";
import { tellingGaps } from "../samples/leaks.ts";
import { refuseTooManySamples } from "../settings/limits.ts";
import { combineOf, hasImages } from "../settings/shorthands.ts";
import type { LoadOptions } from "../types.ts";
import { findImages, imageIdentity, prepareImages } from "./image-source.ts";
import { joinTable } from "./join.ts";
import { prepareTable } from "./table-source.ts";
import type { FeatureRows, SourceData, SourceRequest } from "./types.ts";

export type PreparedSource = (options: LoadOptions) => Promise<SourceData>;

/** The same image or row under two values of `leave_out`, with one label, would be trained on and then tested. */
function checkSharing(
  { inputs, name, samples, subject, target }: SourceRequest,
  identities: (string | undefined)[],
): void {
  const column = inputs.study.validation?.leave_out;
  if (!target || column === undefined || !samples.table.has(column)) return;
  const units = samples.column(column, "categorical").values;
  const groups = new Map<string, number[]>();
  identities.forEach((identity, sample) => {
    const key = `${subject.values[sample]} ${identity}`;
    if (identity !== undefined) groups.getOrInsert(key, []).push(sample);
  });
  const varies = (values: Float64Array, group: number[]): boolean =>
    group.some((sample) => !Object.is(values[sample], values[group[0]]));
  const shared = groups.values().find((group) => varies(units, group) && !varies(target.values, group));
  if (!shared) return;
  const lines = listSome(shared.map((sample) => samples.line(sample)));
  const message = `Lines ${lines} of ${samples.table.file} differ in "${column}" but get the same features, which would be both trained on and tested.`;
  inputs.refuse(
    ["sources", name],
    "shared-features",
    message,
    `Add {${column}} to the source's path, or that column to its table.`,
  );
}

/** A combiner sees who lacks a source. Alone, a source only needs someone in each class. */
function checkGaps({ inputs, name, target }: SourceRequest, matches: readonly number[][]): void {
  const gaps = tellingGaps({ values: Float64Array.from(matches, ({ length }) => length || Number.NaN) }, target);
  if (!gaps || !(gaps.isTotal || combineOf(inputs.study)?.sources.includes(name))) return;
  const [effect, remedy] = gaps.isTotal
    ? ["it cannot tell the classes apart", "Remove the source, or leave that class out with `where`."]
    : [
        "the combined model would learn who was measured",
        "Leave it out of `combine.sources`, or keep only those who have it with `where`.",
      ];
  inputs.refuse(["sources", name], "telling-gaps", `This source is lacking for ${gaps.counts}, so ${effect}.`, remedy);
}

/** Checks a source as far as is possible without reading an image. Undefined where it is too faulty to load. */
export async function prepareSource(request: SourceRequest): Promise<PreparedSource | undefined> {
  const { inputs, name, source, samples, subject, saved } = request;
  const joined = await joinTable(inputs, samples, name, source);
  if (!joined) return;
  if (request.mostRows) {
    const count = joined.matches.reduce((total, match) => total + match.length, 0);
    refuseTooManySamples(inputs, count, ["sources", name], request.mostRows);
  }
  const byPosition = source.matrix ?? source.volumes;
  if (byPosition && byPosition.length !== joined.rows.table.length) {
    const message = `There are ${byPosition.length} of these, for ${joined.rows.table.length} rows of the samples table.`;
    return inputs.refuse(["sources", name, source.matrix ? "matrix" : "volumes"], "wrong-length", message);
  }
  if (saved && (saved.layout.kind === "image") !== hasImages(source)) {
    return inputs.refuse(
      ["sources", name],
      "wrong-source",
      `The model was trained on ${saved.layout.kind}s for this source.`,
    );
  }
  const before = inputs.problems.count;
  const images = hasImages(source) ? findImages(request, joined) : undefined;
  if (hasImages(source) && !images) return;
  const matches = joined.matches.map((match) => match.filter((position) => !images || images.has(position)));
  const lacking = new Set(
    matches.flatMap((match, sample) => (match.length ? [] : [subject.levels?.[subject.values[sample]] ?? ""])),
  );
  if (matches.every((match) => !match.length)) {
    return inputs.problems.count > before
      ? undefined
      : inputs.refuse(["sources", name], "no-matches", "No sample has this source.");
  }
  if (inputs.problems.count === before) checkGaps(request, matches);
  if (lacking.size)
    inputs.notes.add(
      `${name}: lacking for ${lacking.size} of the people, who stay in the study without it: ${listSome([...lacking], 50)}.`,
    );
  const identify = (position: number): string | number =>
    images ? imageIdentity(images.get(position), position) : position;
  checkSharing(
    request,
    matches.map((match) => (match.length ? match.map(identify).join() : undefined)),
  );

  const positions = matches.flat();
  const layout: FeatureRows = { rows: joined.rows.pick(positions), owners: [], means: [] };
  const trainingRows = matches.map((match, sample) => match.map(() => layout.owners.push(sample) - 1));
  const testRows = Int32Array.from(trainingRows, (own) =>
    own.length > 1 ? positions.length + layout.means.push(own) - 1 : (own[0] ?? -1),
  );
  const load = images
    ? prepareImages(
        request,
        layout,
        positions.flatMap((position) => images.get(position) ?? []),
      )
    : prepareTable(request, layout, joined.keys);
  return load && (async (options) => ({ name, trainingRows, testRows, ...(await load(options)) }));
}

/** Loads each source within what memory the earlier ones leave. Problems go to `inputs`. */
export async function loadSources(
  inputs: Inputs,
  prepared: readonly (PreparedSource | undefined)[],
  options: LoadOptions,
): Promise<SourceData[]> {
  inputs.valueAudit.report(inputs);
  const loaded: SourceData[] = [];
  let { featureBytes } = options;
  for (const load of prepared) {
    const source = await load?.({ ...options, featureBytes }).catch(inputs.problems.absorb);
    if (!source) continue;
    featureBytes = Math.max(0, featureBytes - bytesHeld(source.features));
    loaded.push(source);
  }
  return loaded;
}
