/** HTML or SVG that is safe to insert as it is. Any plain string is text, and is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

// XML forbids most control characters, and a direction override would reorder the numbers that follow a label.
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to replace
const UNSAFE = /[&<>"'\x00-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g;

function sourceOf(content: Content): string {
  if (typeof content === "string") return content.replace(UNSAFE, (character) => ENTITIES[character] ?? "\ufffd");
  if (typeof content === "number") return String(Math.round(content * 100) / 100);
  if (content instanceof Markup) return content.source;
  return content ? content.map(sourceOf).join("") : "";
}

/** A template of HTML or SVG. A bare number is a coordinate or a count, and keeps two decimals at most. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  let source = literals[0];
  for (let i = 0; i < values.length; i++) source += sourceOf(values[i]) + literals[i + 1];
  return new Markup(source);
}

/** Data for the page's script. With no `<` in it, nothing can end the element early. */
export function jsonElement(id: string, value: unknown): Markup {
  const json = new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));
  return html`<script type="application/json" id="${id}">${json}</script>`;
}
