import * as z from "zod/mini";
import { array, literal, number, object, optional, string, union } from "zod/mini";
import { learners } from "../../models/learners.ts";
import type { ModelType } from "../../models/settings.ts";
import { combiners } from "../../pipeline/combine/combiners.ts";
import { PENALTY_METHODS } from "../../pipeline/fit-record.ts";
import type { Recipe } from "../../pipeline/saved.ts";
import { selectors } from "../../pipeline/select/selectors.ts";
import type { CombineMethod, SelectMethod } from "../../pipeline/settings.ts";

const [float32s, float64s, int32s] = [z.instanceof(Float32Array), z.instanceof(Float64Array), z.instanceof(Int32Array)];
const count = z.int().check(z.minimum(0));
const names = array(string());
const matrix = object({ rows: count, columns: count, data: float64s });

const term = object({
  column: string(),
  level: optional(string()),
  knots: optional(z.tuple([number(), number(), number()])),
  mean: number(),
});
const encoding = object({ terms: array(term), combinations: array(float64s), rare_columns: optional(names) });

const regression = { encoding, coefficients: array(float32s) };

const step = z.discriminatedUnion("kind", [
  object({ kind: literal("impute"), values: float32s, regression: optional(object(regression)) }),
  object({
    kind: literal("harmonise"),
    by: string(),
    sites: names,
    preserved: encoding,
    adapt: z.boolean(),
    has_rare_sites: optional(literal(true)),
    parameters: object({
      intercept: float64s,
      slopes: matrix,
      sd: float64s,
      sites: array(object({ id: count, shift: float64s, scale: float64s })),
    }),
  }),
  object({ kind: literal("regress"), ...regression }),
  object({ kind: literal("cap"), lowest: float32s, highest: float32s }),
  object({ kind: literal("scale"), centre: float32s, factors: optional(float32s) }),
  object({ kind: literal("select"), columns: int32s }),
  object({ kind: literal("average"), groups: array(int32s) }),
]);

const recipe: z.ZodMiniType<Recipe> = z.lazy(() =>
  union([
    object({ source: string() }),
    object({ step, from: recipe }),
    object({ join: array(recipe), factors: array(number()) }),
  ]),
);

const savedModel = object({
  kind: literal("model"),
  recipe,
  gaussian: optional(object({ gamma: number(), rows: array(float32s) })),
  outputs: array(
    object({
      coefficients: union([float32s, float64s]),
      bias: number(),
      spread: optional(object({ constant: number(), slope: number(), explained: matrix })),
    }),
  ),
  readout: object({
    link: optional(z.enum(["logit", "probit", "softmax"])),
    thresholds: array(number()),
    slopes: optional(array(number())),
  }),
});

const split = object({ input: count, threshold: number(), gain: number(), left: count, right: count });
const node = object({ counts: array(number()), shares: array(number()), split: optional(split) });

const savedStack = object({
  kind: literal("stack"),
  sources: array(savedModel),
  stack: object({
    classes: count,
    slopes: array(number()),
    terms: array(term),
    rule: z.discriminatedUnion("kind", [
      object({ kind: literal("mean"), slopes: optional(array(number())) }),
      object({ kind: literal("tree"), tree: object({ inputs: count, nodes: array(node) }) }),
      object({ kind: literal("logistic"), outputs: array(object({ weights: float64s, intercept: number() })) }),
    ]),
  }),
});

const grid = object({
  shape: z.tuple([count, count, count]),
  affine: array(array(number()).check(z.length(4))).check(z.length(4)),
  spaceCode: optional(count),
});

const layout = z.discriminatedUnion("kind", [
  object({
    kind: literal("image"),
    parts: array(object({ grid, voxels: int32s })).check(z.minLength(1)),
    zeroIsMissing: optional(array(z.boolean())),
  }),
  object({
    kind: literal("table"),
    features: array(object({ column: string(), level: optional(string()), offset: number() })),
  }),
]);

const modelSettings = z.looseObject({ type: z.enum(Object.keys(learners) as ModelType[]) });
/** Only the report reads these, to describe how the model was trained. */
const settings = z.looseObject({
  cap: optional(union([number(), literal("auto")])),
  scale: z.enum(["centre", "z-score", "min-max"]),
  select: array(z.looseObject({ method: z.enum(Object.keys(selectors) as SelectMethod[]) })),
  model: modelSettings,
  confounds: names,
  confound_model: optional(z.enum(["spline", "linear"])),
  harmonise: optional(
    object({ by: string(), preserve: optional(names), new_site: optional(z.enum(["pooled", "adapt"])) }),
  ),
});

const summary = object({
  kind: z.enum(["image", "table"]),
  features: count,
  samples: count,
  imputed_values: count,
  smooth: optional(number().check(z.minimum(0), z.maximum(1000))),
  settings,
});

const flag = optional(literal(true));
const fitRecord = object({
  penalty: optional(z.enum(PENALTY_METHODS)),
  capped: flag,
  levels_pooled: flag,
  tuned: flag,
  subjects_weighted: flag,
  classes_weighted: flag,
  threshold_moved: flag,
  recalibrated: flag,
  sources_calibrated: flag,
});

const spread = optional(object({ mean: number(), sd: number().check(z.minimum(0)), reach: count }));
const columnProfile = {
  values: spread,
  magnitudes: spread,
  signed: optional(z.boolean()),
  codes: optional(array(object({ value: number(), count }))),
};
const sourceProfile = object({
  columns: array(object({ feature: count, ...columnProfile })).check(z.minLength(1)),
  magnitude: spread,
  distance: spread,
});

const block = object({
  columns: array(count),
  with_id: z.boolean(),
  binned: z.boolean(),
  with_gaps: z.boolean(),
  bits: count,
  hashes: float64s,
});
const fingerprints = object({ sketches: int32s, blocks: array(block) });

const inputSettings = object({
  subject: optional(string()),
  missing_values: array(union([string(), number(), z.record(string(), array(union([string(), number()])))])),
  categorical: names,
  missing_confounds: optional(z.enum(["drop", "impute"])),
  allow: names,
  sources: array(
    object({
      name: string(),
      subject: optional(string()),
      where: z.record(string(), array(union([string(), number(), z.boolean()]))),
      resample: z.boolean(),
      missing: optional(z.enum(["error", "skip"])),
      matrix_width: optional(count),
    }),
  ),
});

export const modelSchema = object({
  brainfold: string(),
  task: z.enum(["classification", "regression"]),
  target: object({ name: string(), levels: optional(names), profile: optional(object(columnProfile)) }),
  input: optional(inputSettings),
  sources: array(
    object({
      name: string(),
      layout,
      summary,
      profile: optional(sourceProfile),
      fingerprints: optional(fingerprints),
      few_valued: flag,
    }),
  ),
  columns: array(object({ name: string(), levels: optional(names), profile: optional(object(columnProfile)) })),
  combine: optional(
    object({
      method: z.enum(Object.keys(combiners) as CombineMethod[]),
      sources: names,
      columns: names,
      protocol: z.enum(["nested", "published"]),
      model: optional(modelSettings),
    }),
  ),
  training: optional(
    object({
      samples: count,
      people: count,
      class_sizes: optional(array(count)),
      blocks: optional(names),
      unit: z.enum(["person", "sample"]),
      marks: float64s,
      id_hashes: optional(float64s),
    }),
  ),
  models: array(
    object({
      name: string(),
      source: optional(string()),
      classes: optional(names),
      prevalence: optional(number()),
      record: optional(fitRecord),
      predictor: z.discriminatedUnion("kind", [savedModel, savedStack]),
    }),
  ).check(z.minLength(1)),
});
