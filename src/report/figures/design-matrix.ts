import { max, ticks } from "d3-array";
import { columnOf, type Matrix } from "../../numeric/matrix.ts";
import type { Colour } from "../brain/colours.ts";
import { box, GREY, line, shorten, svgOf, text, textWidth } from "../charts/drawing.ts";
import { blend, image, paletteOf } from "../charts/png.ts";
import { plain } from "../format.ts";

const STEPS = 127;
const ZERO = STEPS + 1;
const WHITE: Colour = [247, 247, 247];

/** An fMRI design as a standalone SVG. `matrix` has a row for each volume, and `tr` is in seconds. */
export function designMatrixFigure({ names, matrix, tr }: { names: string[]; matrix: Matrix; tr: number }): string {
  const { rows, columns } = matrix;
  const pixels = new Uint8Array(rows * columns);
  for (let column = 0; column < columns; column++) {
    const values = columnOf(matrix, column);
    const largest = max(values, Math.abs) || 1;
    for (let row = 0; row < rows; row++)
      pixels[row * columns + column] = ZERO + Math.round((STEPS * values[row]) / largest);
  }
  const palette = paletteOf(256, (index) =>
    blend(WHITE, index < ZERO ? [0, 90, 160] : [190, 70, 0], Math.min(1, Math.abs(index - ZERO) / STEPS)),
  );
  const labels = names.map((name) => shorten(name, 200));
  const top = 16 + Math.max(0, ...labels.map(textWidth));
  const frame = { x: 62, y: top, width: Math.max(300, 15 * columns), height: 420 };
  const bottom = top + frame.height;
  const key = { columns: 255, rows: 1, pixels: Uint8Array.from({ length: 255 }, (_, i) => i + 1) };
  const body = [
    box(frame.x - 1, top - 1, frame.width + 2, frame.height + 2, GREY),
    image({ columns, rows, pixels }, palette, frame),
    labels.map((label, i) =>
      text(frame.x + ((i + 0.5) * frame.width) / columns, top - 6, label, { anchor: "start", turn: -90 }),
    ),
    ticks(0, rows * tr, 8).map((seconds) => {
      const y = top + (seconds / (rows * tr)) * frame.height;
      return [line(frame.x - 5, y, frame.x, y, GREY), text(frame.x - 8, y, plain(seconds), { anchor: "end" })];
    }),
    text(10, top + frame.height / 2, "Time (s)", { turn: -90 }),
    image(key, palette, { x: frame.x + 70, y: bottom + 14, width: 160, height: 10 }, true),
    text(frame.x + 64, bottom + 19, "−1", { anchor: "end" }),
    text(frame.x + 236, bottom + 19, "1", { anchor: "start" }),
    text(frame.x + 150, bottom + 37, "Each column, relative to its largest absolute value"),
  ];
  return svgOf({ width: frame.x + frame.width + 14, height: bottom + 50, body }, "Design matrix").source;
}
