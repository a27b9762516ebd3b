import type { ColumnScenario, Scenario } from "./scenario.ts";

const PAIRS = ["patient", "control"];
const patients = { group: ["patient"] };
const atRisk = { group: ["at_risk"] };
const VALENCES = ["positive", "negative", "neutral"];

const plain = (mean: number, sd: number): ColumnScenario => ({ mean, sd });
const withTrait = (mean: number, sd: number, size: number): ColumnScenario => ({
  mean,
  sd,
  influences: [{ size, byTrait: true }],
});

/** What is simulated for each recipe; `SITES` has the coordinates. The effects are large, so that a small, quick study finds them. */
export const scenarios = {
  "patient-control": {
    groups: PAIRS,
    perGroup: 30,
    voxelMm: 4,
    images: {
      grey: {
        tissue: "grey",
        effects: [
          { site: "left hippocampus", size: -1.7, where: patients },
          { site: "right prefrontal cortex", size: -1.2, where: patients },
        ],
      },
    },
  },
  "multi-source": {
    groups: PAIRS,
    perGroup: 30,
    columns: { mean_fd: plain(0.15, 0.03), max_fd: plain(0.6, 0.12) },
    voxelMm: 6,
    images: {
      sad_faces: { blocks: 2, effects: [{ site: "left amygdala", size: 8, where: { ...patients, subtype: [1] } }] },
      neutral_faces: {},
      reward: { effects: [{ site: "right striatum", size: -8, where: { ...patients, subtype: [2] } }] },
      loss: { effects: [{ site: "left insula", size: 8, where: { ...patients, subtype: [3] } }] },
    },
  },
  "healthy-reference": {
    groups: PAIRS,
    perGroup: 20,
    columns: { medication_load: { ...plain(3, 0.8), where: patients } },
    conditions: ["emotional", "neutral"],
    voxelMm: 6,
    images: {
      faces: {
        effects: [
          { site: "left amygdala", size: 2.8, where: { condition: ["emotional"] } },
          { site: "left amygdala", size: 1.8, where: { ...patients, condition: ["neutral"] } },
        ],
      },
    },
  },
  risk: {
    groups: ["at_risk", "control"],
    perGroup: 16,
    ages: [12, 17],
    columns: { later_illness: { ...withTrait(0, 1, 3), words: ["no", "yes"], where: atRisk } },
    voxelMm: 8,
    images: {
      neutral_in_happy: {
        effects: [
          { site: "right temporal cortex", size: 3.5, where: atRisk },
          { site: "right temporal cortex", size: 1.5, where: atRisk, byTrait: true },
        ],
      },
      mild_happy: {},
      intense_happy: {},
      neutral_in_fear: {},
      mild_fear: {},
      intense_fear: {},
    },
  },
  diagnosis: {
    groups: PAIRS,
    perGroup: 14,
    ages: [8, 17],
    voxelMm: 8,
    images: {
      grey: { tissue: "grey", effects: [{ site: "right striatum", size: -2, where: patients }] },
      white: { tissue: "white", effects: [{ site: "left thalamus", size: -2.2, where: patients }] },
    },
  },
  severity: {
    groups: ["patient"],
    perGroup: 30,
    columns: { symptoms: withTrait(22, 2.5, 2) },
    voxelMm: 6,
    images: { grey: { tissue: "grey", effects: [{ site: "left hippocampus", size: -1.3, byTrait: true }] } },
  },
  "treatment-response": {
    groups: ["patient"],
    perGroup: 44,
    ages: [7, 15],
    columns: {
      response: {
        ...plain(0, 1),
        influences: [{ size: 4, byTrait: true }, { size: 1.6 }],
        words: ["non_responder", "responder"],
      },
      inhibition_errors: withTrait(14, 2.5, -1.6),
      reaction_time_sd: withTrait(180, 25, -1.2),
      conduct_problems: withTrait(9, 2, -0.8),
      reaction_time: plain(480, 60),
      iq: plain(100, 13),
      inattention: plain(20, 3),
      hyperactivity: plain(18, 4),
      anxiety: plain(11, 3),
      working_memory: plain(30, 6),
      deprivation: plain(4, 1.2),
      height_z: plain(0, 1),
    },
  },
  "within-person": {
    groups: ["patient"],
    perGroup: 5,
    conditions: VALENCES,
    trials: { runs: 4, perRun: 3 },
    voxelMm: 8,
    images: {
      beta: {
        effects: [
          { site: "right striatum", size: 2, where: { condition: ["positive"] } },
          { site: "left amygdala", size: 2, where: { condition: ["negative"] } },
        ],
      },
    },
  },
  "between-groups": {
    groups: PAIRS,
    perGroup: 16,
    voxelMm: 6,
    images: {
      positive: {
        effects: [
          { site: "right occipital cortex", size: 3 },
          { site: "right striatum", size: 3.6 },
          { site: "right striatum", size: -1.1, where: patients },
        ],
      },
      negative: {
        effects: [
          { site: "right occipital cortex", size: 3 },
          { site: "left amygdala", size: 2.5 },
          { site: "left amygdala", size: 1.1, where: patients },
        ],
      },
    },
  },
  "reward-loss": {
    groups: PAIRS,
    perGroup: 12,
    voxelMm: 8,
    bold: {
      tr: 2.5,
      volumes: 72,
      conditions: ["win", "loss", "neutral"],
      effects: [
        { site: "right occipital cortex", size: 3 },
        { site: "right striatum", size: 3, where: { condition: ["win"] } },
        { site: "right striatum", size: -1.3, where: { ...patients, condition: ["win"] } },
        { site: "left hippocampus", size: 1.8, where: { ...patients, condition: ["loss"] } },
      ],
    },
  },
} satisfies Record<string, Scenario>;

export type RecipeName = keyof typeof scenarios;
