import type { TreeNodeResult } from "../../results/types.ts";
import { box, colourOf, type Drawing, FAINT, GREY, type Point, shorten, text, withLegend } from "../charts/drawing.ts";
import { significant } from "../format.ts";
import { type Content, html } from "../markup.ts";

const [WIDTH, HEIGHT, ACROSS, DOWN] = [128, 62, 138, 108];

/** The middle of each node's top edge: leaves side by side, and each parent over its children. */
function layOut(nodes: TreeNodeResult[]): Point[] {
  const places: Point[] = [];
  let leaves = 0;
  const place = (index: number, depth: number): number => {
    const { split } = nodes[index];
    const x = split ? (place(split.left, depth + 1) + place(split.right, depth + 1)) / 2 : ACROSS * (leaves++ + 0.5);
    places[index] = [x, 6 + DOWN * depth];
    return x;
  };
  place(0, 0);
  return places;
}

function branch([x, y]: Point, [childX, childY]: Point, label: string): Content {
  const toLeft = childX < x;
  return [
    html`<path d="M${x} ${y + HEIGHT}v14H${childX}V${childY}" fill="none" stroke="${GREY}"/>`,
    text(childX + (toLeft ? -6 : 6), childY - 15, label, { anchor: toLeft ? "end" : "start" }),
  ];
}

function node({ split, predicted, counts, samples }: TreeNodeResult, [x, y]: Point): Content {
  const barWidth = WIDTH - 20;
  let end = x - barWidth / 2;
  return [
    html`<rect x="${x - WIDTH / 2}" y="${y}" width="${WIDTH}" height="${HEIGHT}" rx="${split ? 2 : 14}" fill="${split ? "#fff" : FAINT}" stroke="${GREY}"/>`,
    text(x, y + 14, shorten(split ? split.input : `→ ${predicted}`, WIDTH - 16), { bold: true }),
    counts.map((count, i) => {
      const width = (barWidth * count) / samples;
      end += width;
      return box(end - width, y + 27, width, 9, colourOf(i));
    }),
    text(x, y + 48, shorten(counts.join(" : "), WIDTH - 10)),
  ];
}

export function decisionTree(nodes: TreeNodeResult[], classes: string[]): Drawing {
  const places = layOut(nodes);
  const branches = nodes.map(
    ({ split }, i) =>
      split && [
        branch(places[i], places[split.left], `≤ ${significant(split.threshold)}`),
        branch(places[i], places[split.right], `> ${significant(split.threshold)}`),
      ],
  );
  const drawing = {
    width: Math.max(2 * ACROSS, ...places.map(([x]) => x + ACROSS / 2)),
    height: Math.max(...places.map(([, y]) => y)) + HEIGHT + 6,
    body: [branches, nodes.map((each, i) => node(each, places[i]))],
  };
  return withLegend(
    drawing,
    classes.map((label, i) => ({ label, colour: colourOf(i) })),
  );
}
