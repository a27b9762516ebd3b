import { sum } from "../../numeric/vector.ts";
import { box, type Drawing, INK, shorten, text, textWidth } from "../charts/drawing.ts";
import { blend } from "../charts/png.ts";
import { fixed, percent } from "../format.ts";

/** Observed classes by predicted classes, shaded by each cell's share of its row. */
export function confusionMatrix(counts: number[][], classes: string[]): Drawing {
  const labels = classes.map((name) => shorten(name, 100));
  const longest = Math.max(...labels.map(textWidth));
  const left = 34 + longest;
  const cell = Math.max(36, Math.min(120, (330 - left) / classes.length));
  const side = cell * classes.length;
  const turned = longest > cell;
  const height = 10 + side + (turned ? longest + 34 : 44);
  const decimals = counts.flat().every(Number.isInteger) ? 0 : 1;
  const middle = (index: number): number => (index + 0.5) * cell;
  const cells = counts.map((row, i) =>
    row.map((count, j) => {
      const share = count / (sum(row) || 1);
      const [x, y, fill] = [left + middle(j), 10 + middle(i), share > 0.62 ? "#fff" : INK];
      const roomy = cell > 50;
      return [
        box(
          x - cell / 2 + 1,
          y - cell / 2 + 1,
          cell - 2,
          cell - 2,
          `rgb(${blend([240, 245, 250], [0, 84, 140], share)})`,
        ),
        text(x, roomy ? y - 8 : y, fixed(count, decimals), { fill, bold: roomy }),
        roomy && text(x, y + 9, percent(share), { fill }),
      ];
    }),
  );
  const body = [
    cells,
    labels.map((label, i) => [
      text(left - 6, 10 + middle(i), label, { anchor: "end" }),
      turned
        ? text(left + middle(i), side + 16, label, { anchor: "end", turn: -90 })
        : text(left + middle(i), side + 23, label),
    ]),
    text(10, 10 + side / 2, "Observed class", { turn: -90 }),
    text(left + side / 2, height - 11, "Predicted class"),
  ];
  return { width: Math.max(340, left + side + 10), height, body };
}
