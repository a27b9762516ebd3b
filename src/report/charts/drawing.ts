import { type Content, html, type Markup } from "../markup.ts";

export interface Drawing {
  width: number;
  height: number;
  body: Content;
}

/** The palette of Okabe & Ito, which readers with any common colour blindness can tell apart. */
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442"];
export const [BLUE, ORANGE] = PALETTE;
export const INK = "#1c2430";
export const GREY = "#66707d";
export const PALE = "#b9c1cb";
export const FAINT = "#e8ebef";

export function colourOf(index: number): string {
  return PALETTE[index % PALETTE.length];
}

/** A generous mean for Helvetica at 12 px, since there is no font here to measure. */
const CHARACTER_WIDTH = 6.6;

export function textWidth(text: string): number {
  return text.length * CHARACTER_WIDTH;
}

/** Cuts out the middle, because long names tend to differ at their ends. */
export function shorten(text: string, width: number): string {
  const characters = [...text];
  const room = Math.max(3, Math.round(width / CHARACTER_WIDTH));
  if (characters.length <= room) return text;
  const tail = Math.floor((room - 1) / 2);
  return `${characters.slice(0, room - 1 - tail).join("")}…${characters.slice(-tail).join("")}`;
}

interface TextStyle {
  anchor?: "start" | "middle" | "end";
  fill?: string;
  bold?: boolean;
  /** Degrees clockwise. */
  turn?: number;
}

/** Centred on `y`, by an offset, since several vector editors ignore `dominant-baseline`. */
export function text(
  x: number,
  y: number,
  words: string,
  { anchor = "middle", fill, bold, turn }: TextStyle = {},
): Markup {
  const style = [
    fill && html` fill="${fill}"`,
    bold && html` font-weight="bold"`,
    turn !== undefined && html` transform="rotate(${turn} ${x} ${y})"`,
  ];
  return html`<text x="${x}" y="${y + 4}" text-anchor="${anchor}"${style}>${words}</text>`;
}

export function line(x1: number, y1: number, x2: number, y2: number, stroke: string, width = 1): Markup {
  return html`<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${stroke}" stroke-width="${width}"/>`;
}

/** A line of reference, such as chance. */
export function dashedLine(x1: number, y1: number, x2: number, y2: number): Markup {
  return html`<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${GREY}" stroke-dasharray="4 3"/>`;
}

export function box(x: number, y: number, width: number, height: number, fill: string): Markup {
  return html`<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
}

export type Point = [x: number, y: number];

function coordinates([x, y]: Point): string {
  return `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
}

export function curve(points: Point[], stroke: string): Markup {
  const path = points.map(coordinates).join("L");
  return html`<path d="M${path}" fill="none" stroke="${stroke}" stroke-width="2" stroke-linejoin="round"/>`;
}

/** One path of round line ends, so that thousands of dots stay small. */
export function dots(points: Point[], colour: string, diameter: number, opacity = 1): Markup {
  const path = points.map((point) => `M${coordinates(point)}h.01`).join("");
  return html`<path d="${path}" stroke="${colour}" stroke-width="${diameter}" stroke-linecap="round" stroke-opacity="${opacity}"/>`;
}

export function dotSize(total: number): number {
  return Math.min(7, Math.max(2, 70 / Math.sqrt(total)));
}

/** Adds a strip of `height` above a drawing. */
export function withHeader(drawing: Drawing, height: number, header: Content): Drawing {
  const body = html`${header}<g transform="translate(0 ${height})">${drawing.body}</g>`;
  return { width: drawing.width, height: drawing.height + height, body };
}

export function withLegend(drawing: Drawing, entries: { label: string; colour: string }[]): Drawing {
  let [x, y] = [8, 10];
  const marks = entries.map(({ label, colour }) => {
    const words = shorten(label, drawing.width - 40);
    const width = textWidth(words) + 26;
    if (x > 8 && x + width > drawing.width) [x, y] = [8, y + 18];
    x += width;
    return [box(x - width, y - 5, 10, 10, colour), text(x - width + 15, y, words, { anchor: "start" })];
  });
  return withHeader(drawing, y + 10, marks);
}

/** Styled by attributes alone, so that it looks the same in the page, on its own and in a vector editor. */
export function svgOf({ width, height, body }: Drawing, title: string): Markup {
  return html`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${INK}"><title>${title}</title>${box(0, 0, width, height, "#fff")}${body}</svg>`;
}
