import { expect, it } from "vitest";
import { svgOf } from "../charts/drawing.ts";
import { domainOf } from "../charts/plot.ts";
import { nullDistribution } from "./null-distribution.ts";

function barHeights(values) {
  const drawing = nullDistribution(values, { value: 0.9, label: "" }, (all) => ({ label: "", domain: domainOf(all) }));
  return [...svgOf(drawing, "").source.matchAll(/height="([^"]*)" fill="#b9c1cb"/g)].map(([, height]) =>
    Number(height),
  );
}

it("draws evenly spread accuracies as level bars", () => {
  const heights = barHeights(Array.from({ length: 36 }, (_, correct) => (17 + correct) / 68));
  expect(heights).toHaveLength(6);
  expect(new Set(heights).size).toBe(1);
});

it("draws a null that never varied as one bar", () => {
  expect(barHeights([0.5, 0.5, 0.5]).map((height) => height > 0)).toEqual([true]);
});
