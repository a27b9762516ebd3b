// The library's public functions. JavaScript callers have no compiler, so each validates its arguments.
import { readModel as readModelFile } from "../io/model-file/decode.ts";
import { type MatchOptions, matchControls as matchControlsUnchecked } from "../stats/matching.ts";
import { responderStatus as computeResponderStatus, type ResponseScale } from "../stats/responder.ts";
import {
  createArrayType,
  createOptionalType,
  createOptionsType,
  createUnionType,
  defineType,
  FUNCTION,
  NUMBER,
  OBJECT,
  PATH,
  STRING,
  type ValueType,
  validateAsyncCalls,
  validateCalls,
} from "./arguments.ts";
import { check as checkCommand } from "./check.ts";
import { demo as demoCommand } from "./demo.ts";
import { glm as glmCommand } from "./glm.ts";
import { init as initCommand } from "./init.ts";
import { merge as mergeCommand } from "./merge.ts";
import { predict as predictCommand } from "./predict.ts";
import { run as runCommand } from "./run.ts";
import { submit as submitCommand } from "./submit.ts";
import { univariate as univariateCommand } from "./univariate.ts";

type OptionsOf<Command extends (...values: never[]) => unknown> =
  Required<Parameters<Command>> extends [...unknown[], infer Options] ? Options : never;

const defineOptions = <Options>(fields: Record<keyof Options, ValueType>): ValueType =>
  createOptionalType(createOptionsType<Options>(fields));

const DOCUMENT = createUnionType(PATH, OBJECT);
const isModel = (value: unknown): boolean => Array.isArray((value as { models?: unknown } | null)?.models);
const MODEL = createUnionType(
  PATH,
  defineType("a trained model", isModel),
  defineType("the result of `run` without `each`", (value) => isModel((value as { model?: unknown } | null)?.model)),
);
const COMMON_FIELDS = {
  jobs: NUMBER,
  memory: createUnionType(NUMBER, STRING),
  onProgress: FUNCTION,
  onNote: FUNCTION,
  onWrite: FUNCTION,
  signal: defineType("an AbortSignal", (value) => value instanceof AbortSignal),
};
const OUTPUT_FIELDS = {
  ...COMMON_FIELDS,
  out: createUnionType(
    PATH,
    defineType("false", (value) => value === false),
  ),
};

export const check = validateAsyncCalls(checkCommand, {
  study: DOCUMENT,
  options: defineOptions<OptionsOf<typeof checkCommand>>(COMMON_FIELDS),
});

export const demo = validateAsyncCalls(demoCommand, {
  name: createOptionalType(STRING),
  options: defineOptions<OptionsOf<typeof demoCommand>>({ ...COMMON_FIELDS, out: PATH, seed: NUMBER }),
});

export const glm = validateAsyncCalls(glmCommand, {
  spec: DOCUMENT,
  options: defineOptions<OptionsOf<typeof glmCommand>>({ ...COMMON_FIELDS, out: PATH }),
});

export const init = validateAsyncCalls(initCommand, {
  path: PATH,
  options: defineOptions<OptionsOf<typeof initCommand>>({ out: PATH }),
});

export const merge = validateAsyncCalls(mergeCommand, {
  study: DOCUMENT,
  options: defineOptions<OptionsOf<typeof mergeCommand>>({ ...OUTPUT_FIELDS, permutations: NUMBER }),
});

export const predict = validateAsyncCalls(predictCommand, {
  model: MODEL,
  study: DOCUMENT,
  options: defineOptions<OptionsOf<typeof predictCommand>>(OUTPUT_FIELDS),
});

export const run = validateAsyncCalls(runCommand, {
  study: DOCUMENT,
  options: defineOptions<OptionsOf<typeof runCommand>>({ ...OUTPUT_FIELDS, permutations: NUMBER, shard: STRING }),
});

export const submit = validateAsyncCalls(submitCommand, {
  study: PATH,
  options: defineOptions<OptionsOf<typeof submitCommand>>({
    ...OUTPUT_FIELDS,
    permutations: NUMBER,
    shards: NUMBER,
    retries: NUMBER,
    time: STRING,
    partition: STRING,
    account: STRING,
    qos: STRING,
    constraint: STRING,
  }),
});

export const univariate = validateAsyncCalls(univariateCommand, {
  study: DOCUMENT,
  options: defineOptions<OptionsOf<typeof univariateCommand>>(OUTPUT_FIELDS),
});

export const readModel = validateAsyncCalls(readModelFile, { path: PATH });

const RECORDS = createArrayType("an array of objects", OBJECT);
const NAMES = createArrayType("an array of strings", STRING);

export const matchControls = validateCalls(matchControlsUnchecked, {
  cases: RECORDS,
  pool: RECORDS,
  options: createOptionsType<MatchOptions<unknown>>({ exact: NAMES, distance: NAMES }),
});

export const responderStatus = validateCalls(computeResponderStatus, {
  before: NUMBER,
  after: NUMBER,
  scale: {
    ...createOptionsType<ResponseScale>({ reliability: NUMBER, clinical: OBJECT, healthy: OBJECT, better: STRING }),
    description: "an object with `clinical`",
    accepts: (value) => (value as Partial<ResponseScale> | null)?.clinical !== undefined,
  },
});
