import { join } from "node:path";
import { expect, test } from "vitest";
import { library } from "../support/cli.ts";

const folder = join(process.env.BRAINFOLD_DATA, "woo2014-pain-rejection");

// Expected values: SciPy's ttest_rel, ndimage.label and false_discovery_control, and NumPy's percentile, on every voxel.
test("heat against warmth in 59 people gives SciPy's paired t, largest cluster and discoveries", async () => {
  const { univariate } = await library();
  const study = {
    samples: join(folder, "samples.tsv"),
    where: { task: "physical" },
    target: "condition",
    positive: "heat",
    sources: { pain: { images: join(folder, "{image}"), mask: join(folder, "mask.nii.gz") } },
  };
  const { contrasts, quality } = await univariate({ ...study, permutations: 100 });
  expect(contrasts.pain).toMatchObject({
    test: "paired",
    degrees_of_freedom: 58,
    familywise: { size: { observed: 20430, p_value: 1 / 101 } },
  });
  // Without permutations the p-values are parametric, as SciPy's are.
  expect((await univariate({ ...study, permutations: 0 })).contrasts.pain.fdr.significant).toBe(42595);
  expect(contrasts.pain.peak_t).toBeCloseTo(9.415469, 5);
  const shares = Object.fromEntries(quality.sources.pain.outliers.map(({ subject, share }) => [subject, share]));
  for (const [subject, share] of Object.entries({ "sub-03": 0.159, "sub-33": 0.186, "sub-59": 0.32 }))
    expect(Math.abs(shares[subject] - share)).toBeLessThan(0.03);
});
