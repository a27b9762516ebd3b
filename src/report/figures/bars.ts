import { BLUE, box, type Drawing, GREY, line, ORANGE } from "../charts/drawing.ts";
import { type Axis, domainOf, rowPlot } from "../charts/plot.ts";
import { percent, significant } from "../format.ts";

interface Bar {
  label: string;
  value: number;
}

const MOST_BARS = 20;

/** The bars of largest absolute value, the largest first. */
function largest(bars: Bar[]): Bar[] {
  const finite = bars.filter(({ value }) => Number.isFinite(value));
  return finite.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, MOST_BARS);
}

/** For a caption: what was left out. */
export function barsShown(total: number): string | false {
  return total > MOST_BARS && `The ${MOST_BARS} largest of ${total} are shown.`;
}

function bars(all: Bar[], axis: Omit<Axis, "domain">, format: (value: number) => string): Drawing {
  const shown = largest(all);
  const values = shown.map(({ value }) => value);
  const signed = values.some((value) => value < 0);
  const rows = { labels: shown.map(({ label }) => label), values: values.map(format) };
  return rowPlot(rows, { ...axis, domain: domainOf([0, ...values]) }, (x, y) => [
    values.map((value, row) =>
      box(x(Math.min(0, value)), y(row) - 7, Math.abs(x(value) - x(0)), 14, signed && value > 0 ? ORANGE : BLUE),
    ),
    line(x(0), y(-0.5), x(0), y(values.length - 0.5), GREY),
  ]);
}

export function valueBars(all: Bar[], label: string): Drawing {
  return bars(all, { label }, significant);
}

export function shareBars(all: Bar[], label: string): Drawing {
  const scaled = all.map((bar) => ({ ...bar, value: 100 * bar.value }));
  return bars(scaled, { label: `${label} (%)` }, (value) => percent(value / 100, 1));
}
