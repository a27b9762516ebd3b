import { expect, it } from "vitest";
import { PROVENANCE } from "../../test/support/findings.ts";
import { renderUnivariateReport } from "./univariate.ts";

const corrected = (significant, p_value) => ({
  observed: 5,
  p_value,
  threshold: 4,
  significant,
  null_distribution: [1, 2, 3],
});

async function render(contrast) {
  const grey = {
    source: "grey",
    kind: "image",
    test: "two-sample",
    positive: "patient > control",
    covariates: [],
    people: 20,
    degrees_of_freedom: 18,
    features: 500,
    permutation_scheme: "labels were shuffled",
    permutations: 99,
    peak_t: -5,
    fdr: { threshold: 3, significant: 7 },
    ...contrast,
  };
  const settings = { cluster_forming_p: 0.001, connectivity: 6, alpha: 0.05 };
  const results = { ...PROVENANCE, kind: "univariate", settings, contrasts: { grey } };
  return (await renderUnivariateReport({ results, maps: [], features: [] })).html.replaceAll("\u00a0", " ");
}

it("leads with mass and height even where only size is significant", async () => {
  const html = await render({
    familywise: { peak: corrected(0, 0.3), size: corrected(2, 0.01), mass: corrected(0, 0.06) },
  });
  expect(html).toContain("leaves no cluster by mass (smallest p = 0.060) and no voxel by height (smallest p = 0.30).");
  expect(html).toContain("which defines the map of significant clusters, it leaves 2 clusters.");
});

it("describes the recorded statistic and p-values, and results without them as pooled and parametric", async () => {
  const familywise = { peak: corrected(0, 0.3) };
  const html = await render({
    familywise,
    statistic: "welch",
    degrees_of_freedom: 12.34,
    peak_degrees_of_freedom: 9.87,
    fdr: { threshold: 3, significant: 7, p_values: "permutation" },
  });
  for (const text of ["Welch", "typically 12.3 degrees", "t(9.9) = −5.00", "pooled over features"])
    expect(html).toContain(text);
  const stored = await render({ familywise });
  expect(stored).toContain("parametric p-values");
  expect(stored).not.toMatch(/Welch|Satterthwaite/);
});

it("claims no family-wise correction without permutations", async () => {
  const html = await render({ familywise: {}, permutations: 0 });
  expect(html).toContain("7 voxels passed the false discovery rate. No permutations were run.");
  expect(html).not.toMatch(/family-wise|Nichols/i);
});
