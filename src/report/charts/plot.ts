import { extent, nice, ticks } from "d3-array";
import { plain } from "../format.ts";
import type { Content } from "../markup.ts";
import { type Drawing, FAINT, GREY, line, shorten, text, textWidth } from "./drawing.ts";

export interface Axis {
  /** With its unit. */
  label: string;
  domain: [number, number];
  format?: (value: number) => string;
}

/** From a value to a coordinate. */
type Scale = (value: number) => number;

const TICKS = 5;

/** Round limits that hold every finite value, and never coincide. */
export function domainOf(values: Iterable<number>): [number, number] {
  const [low = 0, high = 1] = extent(values, (value) => (Number.isFinite(value) ? value : undefined));
  const margin = low === high ? Math.abs(low) / 10 || 1 : 0;
  return nice(low - margin, high + margin, 2 * TICKS);
}

function scaleOf({ domain: [low, high] }: Axis, from: number, to: number): Scale {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

function ticksOf({ domain, format = plain }: Axis, about = TICKS): { value: number; label: string }[] {
  return ticks(...domain, about).map((value) => ({ value, label: format(value) }));
}

const TOP = 10;
const BOTTOM = 44;
const RIGHT = 20;

function horizontalAxis(axis: Axis, x: Scale, bottom: number, width: number): Content {
  const [left, right] = axis.domain.map(x);
  const needed = ticksOf(axis).reduce((total, { label }) => total + textWidth(label) + 8, 0);
  const label = shorten(axis.label, width);
  return [
    ticksOf(axis, needed > right - left ? 3 : TICKS).map(({ value, label }) => [
      line(x(value), TOP, x(value), bottom, FAINT),
      line(x(value), bottom, x(value), bottom + 4, GREY),
      text(x(value), bottom + 14, label),
    ]),
    line(left, bottom, right, bottom, GREY),
    text(Math.min((left + right) / 2, width - textWidth(label) / 2), bottom + 33, label),
  ];
}

/** Two numeric axes. */
export function plot(across: Axis, up: Axis, marks: (x: Scale, y: Scale) => Content): Drawing {
  const [width, height] = [340, 300];
  const upTicks = ticksOf(up);
  const left = 30 + Math.max(...upTicks.map(({ label }) => textWidth(label)));
  const bottom = height - BOTTOM;
  const x = scaleOf(across, left, width - RIGHT);
  const y = scaleOf(up, bottom, TOP);
  const body = [
    upTicks.map(({ value, label }) => [
      line(left, y(value), width - RIGHT, y(value), FAINT),
      line(left - 4, y(value), left, y(value), GREY),
      text(left - 7, y(value), label, { anchor: "end" }),
    ]),
    horizontalAxis(across, x, bottom, width),
    line(left, TOP, left, bottom, GREY),
    text(10, (TOP + bottom) / 2, shorten(up.label, bottom), { turn: -90 }),
    marks(x, y),
  ];
  return { width, height, body };
}

interface Rows {
  labels: string[];
  /** Printed to the right of each row. */
  values?: string[];
  rowHeight?: number;
  width?: number;
}

/** Named rows along one numeric axis. `y` gives the middle of a row. */
export function rowPlot(rows: Rows, across: Axis, marks: (x: Scale, y: Scale) => Content): Drawing {
  const { values = [], rowHeight = 22, width = 460 } = rows;
  const labels = rows.labels.map((label) => shorten(label, width * 0.4));
  const left = 16 + Math.max(0, ...labels.map(textWidth));
  const right = width - Math.max(RIGHT, ...values.map((value) => textWidth(value) + 14));
  const bottom = TOP + labels.length * rowHeight;
  const x = scaleOf(across, left, right);
  const y: Scale = (row) => TOP + (row + 0.5) * rowHeight;
  const body = [
    horizontalAxis(across, x, bottom, width),
    labels.map((label, row) => text(left - 10, y(row), label, { anchor: "end" })),
    values.map((value, row) => text(width - 4, y(row), value, { anchor: "end" })),
    marks(x, y),
  ];
  return { width, height: bottom + BOTTOM, body };
}
