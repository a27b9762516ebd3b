import { inflateSync } from "node:zlib";
import { expect, it } from "vitest";
import { matrixFrom } from "../../numeric/matrix.ts";
import { designMatrixFigure } from "./design-matrix.ts";

it("draws volumes downwards in seconds, with each column on its own scale", () => {
  const svg = designMatrixFigure({
    names: ["<win>", "drift", "none"],
    matrix: matrixFrom([
      [0, -1e-3, 0],
      [50, 1e-3, 0],
    ]),
    tr: 4,
  });
  const png = Buffer.from(/base64,([^"]*)/.exec(svg)[1], "base64");
  const lines = inflateSync(png.subarray(png.indexOf("IDAT") + 4));
  expect([...lines]).toEqual([0, 128, 1, 128, 0, 255, 255, 128]);
  expect(svg).toContain(">&lt;win&gt;<");
  expect(svg).toContain(">8<");
});
