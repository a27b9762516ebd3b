import { expect, test } from "vitest";
import { analysePlan } from "../../../test/support/untidy-designs.ts";
import { box, planOf, smoothNoise } from "../../../test/support/voxel-studies.ts";
import { stream } from "../../numeric/random.ts";
import { indices } from "../../numeric/vector.ts";
import { tTail } from "../../stats/distributions.ts";
import { benjaminiHochberg } from "../../stats/false-discovery.ts";
import { computeCriticalValue } from "../../stats/permutation.ts";
import { computeColumnPValues, countDiscoveries } from "./correction.ts";
import { clustersOf, tMaps } from "./findings.ts";
import { createSimulator } from "./monte-carlo.ts";
import { residualSmoothness } from "./observe.ts";

const settings = { cluster_forming_p: 0.01, connectivity: 6 };

function analyse(images, parts, batches) {
  const plan = planOf(
    images.map((_, i) => ({ id: `p${i}`, target: "ab"[i % 2] })),
    images,
    parts,
  );
  const { observed, nulls } = analysePlan(plan, settings, 128 * batches);
  return { observed, distribution: nulls, nulls: nulls.maxima, features: plan.sources[0].features };
}

function simulateDiscoveries(batches) {
  const [mask, random] = [box(13), stream(1, "fdr")];
  const images = Array.from({ length: 32 }, (_, person) =>
    Float32Array.from(mask.voxels, (voxel) => random.normal() + (voxel < 200 ? (person % 2) * (-1) ** voxel : 0)),
  );
  return analyse(images, [mask], batches);
}

test("without permutations, the shortcut for FDR keeps what Benjamini–Hochberg on every column keeps", () => {
  const { observed, distribution } = simulateDiscoveries(0);
  const { t, degreesOfFreedom } = observed;
  const adjusted = benjaminiHochberg(Array.from(t, (value, column) => tTail(value, degreesOfFreedom[column])));
  const kept = t.filter((_, i) => adjusted[i] <= 0.05).map(Math.abs);
  expect(kept.length).toBeGreaterThan(20);
  expect(countDiscoveries(t, computeColumnPValues(observed, distribution, 0.05), 0.05)).toEqual({
    threshold: Math.min(...kept),
    significant: kept.length,
  });
});

test("on normal data the pooled null gives Student's p, on both sides of the cluster-forming threshold", () => {
  const { observed, distribution } = simulateDiscoveries(4);
  const { columns, uncorrected } = computeColumnPValues(observed, distribution, 0.05);
  const ratios = Array.from(columns, (column, i) => [uncorrected[i], tTail(observed.t[column], 30)])
    .filter(([, expected]) => expected > 3e-4)
    .map(([actual, expected]) => actual / expected);
  expect(ratios.length).toBeGreaterThan(150);
  expect(Math.max(...ratios.map((ratio) => Math.abs(ratio - 1)))).toBeLessThan(0.2);
  expect(Math.min(...uncorrected)).toBeLessThan(0.1 / 513);
});

test("effects of both signs are found, each in its own joined image", () => {
  const [mask, random] = [box(10), stream(1, "planted")];
  const images = Array.from({ length: 24 }, (_, i) =>
    Float32Array.from(
      [1, -1].flatMap((sign) => [
        ...smoothNoise(mask, 4, random).map(
          (value, voxel) => value + (i % 2 && (sign > 0 ? voxel >= 900 : voxel < 100) ? 3 * sign : 0),
        ),
      ]),
    ),
  );
  const { observed, nulls } = analyse(images, [mask, mask], 1);
  const found = tMaps(observed, clustersOf(observed), nulls, 0.05).map(
    ({ name, clusters: [{ peak, peak_mm, p_size }] }) => [name, Math.sign(peak), peak_mm[2], p_size],
  );
  expect(found).toEqual([
    ["grey_t", 1, 8, 1 / 129],
    ["grey_t_image2", -1, -10, 1 / 129],
  ]);
});

test("drawing the real labels or their mirror image is a tie: 2 of the 20 labellings of six people", () => {
  const [mask, random] = [box(4), stream(1, "ties")];
  const images = Array.from({ length: 6 }, (_, i) => smoothNoise(mask, 2, random).map((value) => value + 20 * (i % 2)));
  const { observed, nulls } = analyse(images, [mask], 16);
  const [{ p_peak, p_size, p_mass }] = tMaps(observed, clustersOf(observed), nulls, 0.05)[0].clusters;
  expect(Math.abs(p_peak - 0.1)).toBeLessThan(0.02);
  expect([p_size, p_mass]).toEqual([p_peak, p_peak]);
});

test("the residuals give back the smoothness of the noise, and noise simulated at it has clusters like the permutations'", () => {
  const [mask, random] = [box(20), stream(1, "smooth")];
  const images = Array.from({ length: 60 }, () => smoothNoise(mask, [4, 5, 6], random));
  const { observed, nulls, features } = analyse(images, [mask], 3);
  const fwhm = residualSmoothness(features, [mask], observed.search.model);
  for (const [axis, truth] of [4, 5, 6].entries()) expect(Math.abs(fwhm[0][axis] / truth - 1)).toBeLessThan(0.07);
  const simulate = createSimulator({ parts: [mask], fwhm, p: 0.01, connectivity: 6, seed: 1 });
  const median = (sizes) => computeCriticalValue(sizes, 0.5);
  const ratio = median(Array.from(indices(200), simulate)) / median(nulls.map(({ size }) => size));
  expect(Math.abs(ratio - 1)).toBeLessThan(0.2);
});
