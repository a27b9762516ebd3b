import { listSome } from "../../../io/suggest.ts";
import type { Column } from "../../../numeric/column.ts";
import { createColumnAudit } from "../../audit/columns.ts";
import { asList } from "../../document/fields.ts";
import { tellingGaps } from "../../samples/leaks.ts";
import { checkLevels } from "../../samples/level-checks.ts";
import { withinRange } from "../../samples/magnitude.ts";
import { isFreeText, isId, numbersInIds } from "../feature-columns.ts";
import type { FeatureRows, SourceRequest } from "../types.ts";
import { type ColumnReader, type Encoded, encode, MOST_PROBLEMS } from "./column.ts";
import { chooseOffset } from "./offset.ts";

/** Encodes the columns for training, and refuses those that would give the answer away. */
export function encodeForTraining(
  request: SourceRequest,
  reader: ColumnReader,
  { owners, rows }: FeatureRows,
): Encoded[] {
  const { inputs, name, source } = request;
  const perRow = (column: Column): Column => ({
    ...column,
    values: Float64Array.from(owners, (sample) => column.values[sample]),
  });
  const target = request.target && perRow(request.target);
  const idNumbers = numbersInIds(perRow(request.subject));
  const [empty, oneSided, freeText, categories]: string[][] = [[], [], [], []];
  const named = new Set(source.matrix ? [] : asList(source.columns));
  const declared = new Set(asList(inputs.study.categorical));
  const encoded: Encoded[] = [];
  const most = inputs.problems.count + MOST_PROBLEMS;
  const audit = createColumnAudit(
    target,
    source.matrix ? undefined : { tableRows: rows.indices, people: perRow(request.subject).values },
  );
  const getRemedy = (column: string): string =>
    named.has(column) ? "Remove it from `columns`." : `Leave it out, as with \`exclude: [${column}]\`.`;
  const refuse = (column: string, code: string, reason: string): undefined =>
    inputs.refuse(
      ["sources", name],
      code,
      `The column "${column}" ${reason}, and cannot be a feature.`,
      getRemedy(column),
    );

  const add = (column: Column): undefined => {
    const offset = chooseOffset(column.values);
    if (offset === undefined) return void empty.push(column.name);
    const isNamed = named.has(column.name);
    if (!isNamed && !declared.has(column.name) && isFreeText(column)) return void freeText.push(column.name);
    if (!source.matrix && isId(column, idNumbers))
      return refuse(column.name, "id-as-feature", "is an id, or text that differs for most rows");
    const gaps = tellingGaps(column, target);
    if (gaps && isNamed)
      return refuse(column.name, "telling-gaps", `is missing for ${gaps.counts}, which gives away the class`);
    if (gaps) return void oneSided.push(column.name);
    checkLevels(inputs, column, ["sources", name]);
    if (column.levels && !isNamed) categories.push(column.name);
    audit.inspect(column);
    inputs.valueAudit.inspect(column);

    const features = column.levels?.map((level) => ({ column: column.name, level, offset: 0 })) ?? [
      { column: column.name, offset },
    ];
    for (const feature of features) encoded.push(encode(column, feature));
  };
  for (const column of reader.names) {
    if (inputs.problems.count < most) inputs.problems.attempt(() => add(withinRange(reader.read(column))));
  }
  for (const [column, description] of [...audit.listRecodings()].slice(0, MOST_PROBLEMS)) {
    const message = `The column "${column}" gives away the target "${target?.name}": it ${description}.`;
    inputs.refuseUnlessAllowed(["sources", name], "perfect-predictor", message, getRemedy(column));
  }
  const counters = audit.listRowCounters();
  const isKept = (column: string): boolean =>
    counters.get(column) !== "exact" || named.has(column) || inputs.isAllowed("row-counter");
  for (const column of counters.keys().filter(isKept)) {
    const message = `The column "${column}" seems to count the rows, so it would tell a model the order of the table.`;
    inputs.refuseUnlessAllowed(["sources", name], "row-counter", message, getRemedy(column));
  }
  const droppedCounters = new Set(counters.keys().filter((column) => !isKept(column)));
  const kept = encoded.filter(([{ column }]) => !droppedCounters.has(column));
  const leftOut = [
    [[...droppedCounters], "count the rows"],
    [empty, "have no values, or only one or two"],
    [oneSided, "are missing mostly in one class, which they would give away"],
    [freeText, "look like free text or ids (list them under `categorical` to use them)"],
  ] as const;
  const reasons = leftOut.flatMap(([columns, reason]) =>
    columns.length ? [`these columns ${reason}, and were left out: ${listSome(columns, 20)}.`] : [],
  );
  for (const reason of reasons) inputs.notes.add(`${name}: ${reason}`);
  if (categories.length)
    inputs.notes.add(`${name}: these columns were used as categories: ${listSome(categories, 20)}.`);
  if (!kept.length && reasons.length)
    inputs.refuse(["sources", name], "no-features", `No feature is left: ${reasons.join(" Also, ")}`);
  return kept;
}
