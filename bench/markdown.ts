import { availableParallelism, cpus, totalmem } from "node:os";

export const markdownRow = (cells: string[]): string => `| ${cells.join(" | ")} |`;

export function markdownTable(header: string[], rows: string[][]): string {
  const widths = header.map((title, k) => Math.max(3, title.length, ...rows.map((row) => row[k].length)));
  const line = (cells: string[]): string => markdownRow(cells.map((cell, k) => cell.padEnd(widths[k])));
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** Two significant digits below 10, and whole numbers from there. */
export const figure = (value: number): string => (value < 9.95 ? value.toPrecision(2) : value.toFixed(0));

export const EXTRAPOLATED = "†";

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const system = `${process.platform} ${process.arch}, Node ${process.versions.node}`;
  return `${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${memory}, ${system}`;
}
