/** Hand-built findings, for the tests of the report. */
import { millimetresOf, voxelCount } from "../../src/image/grid.ts";
import { describeMap } from "../../src/mapping/describe-map.ts";

/** One field of view, 4 mm, in three storage orders. The last has the axes superior, left, anterior. */
export const GRIDS = {
  RAS: {
    shape: [31, 37, 25],
    affine: [
      [4, 0, 0, -60],
      [0, 4, 0, -80],
      [0, 0, 4, -40],
      [0, 0, 0, 1],
    ],
  },
  LAS: {
    shape: [31, 37, 25],
    affine: [
      [-4, 0, 0, 60],
      [0, 4, 0, -80],
      [0, 0, 4, -40],
      [0, 0, 0, 1],
    ],
  },
  SLA: {
    shape: [25, 31, 37],
    affine: [
      [0, -4, 0, 60],
      [0, 0, 4, -80],
      [4, 0, 0, -40],
      [0, 0, 0, 1],
    ],
  },
};

export const volumeOf = (grid, valueAt) => ({
  grid,
  data: Float32Array.from({ length: voxelCount(grid) }, (_, voxel) => valueAt(millimetresOf(grid, voxel))),
});

export const headAt = ([x, y, z]) => Math.max(0, 1 - (x / 58) ** 2 - ((y + 8) / 70) ** 2 - ((z - 8) / 46) ** 2);

export const blobAt = (centre) => (place) =>
  Math.exp(-place.reduce((sum, mm, i) => sum + (mm - centre[i]) ** 2, 0) / 128);

export const mapOf = (grid, valueAt, model = "grey") =>
  describeMap({ name: `${model}_weight`, model, kind: "weight", volume: volumeOf(grid, valueAt) });

export function modelOf(accuracy, rest = {}) {
  return {
    source: "grey",
    classes: ["control", "patient"],
    samples: 4,
    metrics: { balanced_accuracy: accuracy, sensitivity: accuracy, specificity: accuracy, auc: accuracy },
    intervals: { balanced_accuracy: [accuracy - 0.1, accuracy + 0.1] },
    p_value: 0.002,
    permutations: { count: 499, stopped_early: false, null_distribution: [0.25, 0.5, 0.5, 0.75] },
    confusion: [
      [2, 0],
      [1, 1],
    ],
    roc: { false_positive_rate: [0, 0, 1], true_positive_rate: [0, 0.5, 1] },
    calibration: [{ predicted: 0.3, observed: 0.25, count: 4 }],
    ...rest,
  };
}

export const sourceOf = (settings = {}) => ({
  kind: "image",
  features: 1000,
  samples: 4,
  imputed_values: 0,
  settings: { scale: "centre", select: [], model: { type: "svm", C: 1 }, confounds: [], ...settings },
});

export const PROVENANCE = {
  format: 1,
  versions: { brainfold: "1.2.3", node: "20.0.0" },
  study: {},
  seed: 1,
  checksums: {},
  notes: [],
};

export const DESIGN = {
  samples: 4,
  people: 4,
  classes: { control: 2, patient: 2 },
  validation: { leave_out: "pair" },
  folds: 2,
  repeats: 1,
  permutation_scheme: "labels were shuffled within each pair",
  smallest_p: 0.002,
};

export function findingsOf(results = {}, rest = {}) {
  return {
    results: {
      ...PROVENANCE,
      kind: "cross-validation",
      status: "complete",
      task: "classification",
      target: "group",
      design: DESIGN,
      sources: { grey: sourceOf() },
      models: { grey: modelOf(0.8) },
      ...results,
    },
    predictions: [],
    maps: [],
    features: [],
    ...rest,
  };
}

/** Findings with `text` in every place where a user's words can stand. */
export function findingsNamed(text) {
  const classes = [`${text}0`, `${text}1`];
  const scores = modelOf(0.7, { source: text, classes });
  const groups = classes.map((name) => ({ name, people: 2, mean: 1, sd: 1 }));
  const leaf = (i) => ({ samples: 2, counts: [1, 1], predicted: classes[i] });
  const map = mapOf(GRIDS.RAS, blobAt([-32, 0, 8]), text);
  const difference = { difference: 0.2, interval: [0.1, 0.3], samples: 4, score: 0.9, reference_score: 0.7 };
  const combined = {
    ...scores,
    source: undefined,
    evaluated_on: "transfer",
    training_domain: scores,
    adjustment: { columns: [text], variance_explained: 0.3, unadjusted: modelOf(0.9), drop: difference },
    by: { [text]: { [text]: scores } },
    folds: [{ repeat: 1, fold: 1, choices: { [text]: text } }],
    final: { [text]: text },
    relations: [
      {
        column: text,
        where: text,
        by: { column: text, value: text },
        measure: text,
        people: 4,
        alternative: "less",
        test: "difference",
        groups,
        statistic: 1,
        adjusted_for: [text],
        effect: 1,
        interval: [0, 2],
        p_value: 0.3,
        roc: scores.roc,
      },
    ],
    combination: {
      contributions: { [text]: 1 },
      gain: {
        difference: 0,
        interval: [-0.1, 0.1],
        best_source_share: { [text]: 1 },
        baseline: scores,
        by_source: { [text]: difference },
      },
      tree: [
        { ...leaf(0), split: { input: text, is_source: true, threshold: 0.5, left: 1, right: 2, map: map.name } },
        leaf(0),
        leaf(1),
      ],
    },
  };
  return findingsOf(
    {
      target: text,
      study: { title: text },
      notes: [text],
      design: {
        ...DESIGN,
        classes: { [text]: 4 },
        validation: { leave_out: text, group_by: [text] },
        train_on: text,
        domains: { training: text, transfer: text },
        sampling_unit: { name: text, count: 2 },
        permutation_scheme: text,
      },
      sources: { [text]: sourceOf({ confounds: [text], harmonise: { by: text, preserve: [text] } }) },
      models: { [text]: scores, combined },
      combine: { method: "tree", sources: [text], columns: [text], protocol: "nested" },
      confounds_alone: { ...scores, columns: [text] },
      quality: {
        sources: {
          [text]: { outliers: [{ subject: text, row: 1, share: 0.2 }], voxels_lost: [{ subject: text, voxels: 9 }] },
        },
        demographics: [{ column: text, groups: { [text]: text }, test: "χ²", p_value: 0.5 }],
      },
    },
    {
      predictions: [
        {
          model: "combined",
          subject: text,
          row: 1,
          repeat: 1,
          fold: 1,
          observed: classes[0],
          predicted: classes[1],
          score: 1,
          probability: 0.7,
          extra: { transfer: 1 },
        },
      ],
      maps: [
        { ...map, clusters: [{ ...map.clusters[0], region: text }], regions: [{ region: text, voxels: 5, share: 1 }] },
      ],
      features: [{ model: text, feature: text, values: { weight: 1 } }],
    },
  );
}
