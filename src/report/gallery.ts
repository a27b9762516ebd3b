import { type Drawing, svgOf, text, withHeader } from "./charts/drawing.ts";
import { html, type Markup } from "./markup.ts";

export interface Figure {
  /** The file's name, without `.svg`. It may hold a user's text. */
  name: string;
  title: string;
  caption: string;
  drawing: Drawing;
  /** Stamped on the drawing itself, which may travel without its caption. */
  optimistic?: boolean;
}

/** Gathers the figures of a page, each of which is also a file. */
export interface Gallery {
  files: Record<string, string>;
  show(figure: Figure): Markup;
}

/** Below this, text would be too small, so a narrow screen scrolls the figure. */
const SMALLEST_SCALE = 0.6;

export function createGallery(): Gallery {
  const files: Record<string, string> = {};
  const taken = new Set<string>();

  /** Safe and distinct on any file system, those that ignore case too. */
  function fileName(name: string): string {
    const stem = [...name.replace(/[^\p{L}\p{N}_-]+/gu, "-")].slice(0, 56).join("");
    let file = `${stem}.svg`;
    for (let copy = 2; taken.has(file.toLowerCase()); copy++) file = `${stem}-${copy}.svg`;
    taken.add(file.toLowerCase());
    return file;
  }

  function show({ name, title, caption, drawing, optimistic }: Figure): Markup {
    const stamp = text(8, 10, "Optimistic: published protocol", { anchor: "start", fill: "#a84400", bold: true });
    const svg = svgOf(optimistic ? withHeader(drawing, 20, stamp) : drawing, title);
    const file = fileName(name);
    files[file] = svg.source;
    return html`<figure style="--width:${drawing.width}px;--least:${drawing.width * SMALLEST_SCALE}px"><div class="scroll">${svg}</div>
<figcaption><b>${title}.</b> ${caption} <span class="file">figures/${file}</span></figcaption></figure>`;
  }

  return { files, show };
}
