import { type Content, html, type Markup } from "./markup.ts";

export interface TableColumn<Row> {
  heading: string;
  /** A column with no value in any row is left out. */
  cell: (row: Row, index: number) => Content;
  /** Words are aligned left and may wrap; anything else is a number. */
  words?: boolean;
}

export function table<Row>(rows: readonly Row[], columns: TableColumn<Row>[]): Markup {
  const filled = columns
    .map(({ heading, cell, words }) => ({ heading, cells: rows.map(cell), style: words && html` class="words"` }))
    .filter(({ cells }) => cells.some((cell) => cell !== undefined && cell !== false));
  const headings = filled.map(({ heading, style }) => html`<th scope="col"${style}>${heading}</th>`);
  const body = rows.map(
    (_, i) => html`<tr>${filled.map(({ cells, style }) => html`<td${style}>${cells[i]}</td>`)}</tr>`,
  );
  return html`<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody>${body}</tbody></table></div>`;
}
