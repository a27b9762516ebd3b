import { constants, crc32, deflateSync } from "node:zlib";
import type { Colour } from "../brain/colours.ts";
import { html, Markup } from "../markup.ts";

/** Rows from the top, of indices into a palette. */
export interface Raster {
  columns: number;
  rows: number;
  pixels: Uint8Array;
}

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.alloc(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

/** An 8-bit indexed PNG (ISO/IEC 15948), in which index 0 is transparent. `palette` holds RGB triples. */
function encodePng({ columns, rows, pixels }: Raster, palette: Uint8Array): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0]);
  header.writeUInt32BE(columns, 0);
  header.writeUInt32BE(rows, 4);
  // Each row starts with its filter type: 0, none.
  const lines = new Uint8Array(rows * (columns + 1));
  for (let row = 0; row < rows; row++) {
    lines.set(pixels.subarray(row * columns, (row + 1) * columns), row * (columns + 1) + 1);
  }
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("PLTE", palette),
    chunk("tRNS", Uint8Array.of(0)),
    chunk("IDAT", deflateSync(lines, { strategy: constants.Z_RLE, windowBits: 9, memLevel: 5 })),
    chunk("IEND", new Uint8Array()),
  ]);
}

export function paletteOf(size: number, colourAt: (index: number) => Colour): Uint8Array {
  const palette = new Uint8Array(3 * size);
  for (let index = 0; index < size; index++) palette.set(colourAt(index), 3 * index);
  return palette;
}

export function blend(from: Colour, to: Colour, share: number): Colour {
  return from.map((start, channel) => Math.round(start + share * (to[channel] - start))) as Colour;
}

export interface Frame {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A raster stretched over a frame, with sharp pixels unless `smooth`. */
export function image(raster: Raster, palette: Uint8Array, { x, y, width, height }: Frame, smooth = false): Markup {
  const data = new Markup(encodePng(raster, palette).toString("base64"));
  const rendering = !smooth && html` image-rendering="optimizeSpeed" style="image-rendering:pixelated"`;
  return html`<image x="${x}" y="${y}" width="${width}" height="${height}" preserveAspectRatio="none"${rendering} xlink:href="data:image/png;base64,${data}"/>`;
}
