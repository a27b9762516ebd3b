import type { Table } from "../../io/table/table.ts";

const SUMMARY = /^((grand )?totals?|sum|mean|average|median):?$/i;
/** These may be people, unless they stand with a summary. */
const BESIDE_SUMMARY = /^(sd|std|stdev|sem?|min(imum)?|max(imum)?|count|n):?$/i;

/** The totals and means at the foot of a spreadsheet have a number in every column, and would be taken for people. */
export function withoutSummaries(table: Table, subject: string): Table {
  const column = table.header.indexOf(subject);
  const ids = Array.from({ length: table.length }, (_, row) => table.cell(row, column));
  const people = ids.findLastIndex((id) => !SUMMARY.test(id) && !BESIDE_SUMMARY.test(id)) + 1;
  return people > 0 && ids.slice(people).some((id) => SUMMARY.test(id)) ? table.firstRows(people) : table;
}

export const isSummaryLabel = (id: string): boolean => SUMMARY.test(id);
