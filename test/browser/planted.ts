import { join } from "node:path";
import { expect } from "vitest";
import { millimetresOf } from "../../src/image/grid.ts";
import { readVolume } from "../../src/io/nifti/read.ts";
import { argmax } from "../../src/numeric/vector.ts";
import { EFFECT_RADIUS_MM, SITES } from "../../src/simulate/sites.ts";

const modelOf = (results, name) => results.models[name];

/** For each recipe: the models that must beat chance, where its maps must peak, and what else it must show. */
const EXPECTED = {
  "patient-control": { found: ["grey"], peaks: { grey_pattern: "left hippocampus", grey_weight: "left hippocampus" } },
  "multi-source": {
    found: ["combined"],
    peaks: { sad_faces_pattern: "left amygdala", reward_pattern: "right striatum", loss_pattern: "left insula" },
    async more(results, peakAt) {
      const { gain, tree } = modelOf(results, "combined").combination;
      const splits = tree.flatMap(({ split }) => split ?? []);
      expect(gain.interval[0]).toBeGreaterThan(0);
      expect(splits.map(({ input }) => input).sort()).toEqual(["loss", "reward", "sad_faces"]);
      for (const { input, map } of splits) await peakAt(map, this.peaks[`${input}_pattern`]);
    },
  },
  "healthy-reference": {
    found: ["faces"],
    peaks: { faces_pattern: "left amygdala" },
    more(results) {
      expect(results.design.domains).toEqual({ training: "group = control", transfer: "group = patient" });
      expect(modelOf(results, "faces").training_domain.p_value).toBeLessThan(0.05);
      const differing = modelOf(results, "faces").relations.filter(({ p_value }) => p_value < 0.05);
      expect(differing.map(({ column, by }) => [column, by.value])).toEqual([["group", "neutral"]]);
    },
  },
  risk: {
    found: ["neutral_in_happy"],
    peaks: { neutral_in_happy_weight: "right temporal cortex" },
    more(results) {
      const surviving = Object.entries(results.models).filter(([, model]) => model.p_value_familywise < 0.05);
      expect(surviving.map(([name]) => name)).toEqual(["neutral_in_happy"]);
      expect(modelOf(results, "neutral_in_happy").relations[0].auc_p_value).toBeLessThan(0.05);
    },
  },
  diagnosis: { found: ["tissue"], peaks: { tissue_pattern: "right striatum", tissue_pattern_image2: "left thalamus" } },
  severity: { found: ["grey"], peaks: { grey_weight: "left hippocampus" } },
  "treatment-response": {
    found: ["svm", "stepwise_lda"],
    more({ features }) {
      const chosen = features
        .filter(({ model }) => model === "svm")
        .sort((a, b) => b.values.selection - a.values.selection);
      const planted = ["conduct_problems", "inhibition_errors", "reaction_time_sd"];
      expect(
        chosen
          .slice(0, 3)
          .map(({ feature }) => feature)
          .sort(),
      ).toEqual(planted);
    },
  },
  "within-person": {
    found: ["trials_negative-vs-neutral", "trials_negative-vs-positive", "trials_neutral-vs-positive"],
    peaks: {
      "trials_negative-vs-neutral_selection_overlap": "left amygdala",
      "trials_neutral-vs-positive_selection_overlap": "right striatum",
    },
  },
  "between-groups": {
    found: ["valence"],
    peaks: { valence_weight: "right striatum", valence_weight_image2: "left amygdala" },
  },
  "reward-loss": {
    found: ["loss", "reward"],
    peaks: { loss_pattern: "left hippocampus", reward_pattern: "right striatum" },
  },
};

/** Checks that a recipe's results, and its maps in `out`, show what its simulation planted. */
export async function expectRecovery(name, results, out) {
  const expected = EXPECTED[name];
  async function peakAt(map, site) {
    const { grid, data } = await readVolume(join(out, "maps", `${map}.nii.gz`));
    const peak = millimetresOf(grid, argmax(data.map(Math.abs)));
    expect(Math.hypot(...peak.map((at, axis) => at - SITES[site][axis])), map).toBeLessThan(EFFECT_RADIUS_MM);
  }
  for (const model of expected.found) expect(modelOf(results, model).p_value, model).toBeLessThan(0.05);
  for (const [map, site] of Object.entries(expected.peaks ?? {})) await peakAt(map, site);
  await expected.more?.(results, peakAt);
}
