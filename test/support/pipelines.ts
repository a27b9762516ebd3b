import { learners } from "../../src/models/learners.ts";
import { combiners } from "../../src/pipeline/combine/combiners.ts";
import { selectors } from "../../src/pipeline/select/selectors.ts";
import { categorical, noise, numeric, planOf, range, sourceOf } from "./plan.ts";

const PEOPLE = 40;
const GRID = {
  shape: [5, 4, 3],
  affine: [
    [2, 0, 0, 0],
    [0, 2, 0, 0],
    [0, 0, 2, 0],
    [0, 0, 0, 1],
  ],
};
const taskOf = (type) => learners[type].task;
const defaultModel = { classification: { type: "gpc" }, regression: { type: "gpr" } };

const models = Object.entries(learners).flatMap(([type, { kernels, task }]) =>
  kernels.map((kernel) => ({ name: `${type}, ${kernel}`, task, settings: { model: { type, kernel } } })),
);

const selections = Object.entries(selectors).flatMap(([method, { tasks }]) =>
  tasks.map((task) => ({
    name: `${method} for ${task}`,
    task,
    settings: { select: [{ method, keep: [2, 6], ...(method === "clusters" && { p: 0.2, extent: 1 }) }] },
  })),
);

const steps = Object.entries({
  "z-score": { scale: "z-score" },
  "min-max": { scale: "min-max" },
  "a cap": { cap: 2, scale: "z-score" },
  confounds: { confounds: ["age", "site"] },
  "confounds before a Gaussian kernel": { confounds: ["age"], model: { type: "svm", kernel: "rbf" } },
  ComBat: { harmonise: { by: "site", preserve: ["age"] } },
  "a searched threshold": { select: [{ method: "mean-difference", threshold: "search" }], model: { type: "lda" } },
  "a chain of selectors": {
    select: [
      { method: "f-test", keep: "50%" },
      { method: "rfe", floor: 4 },
    ],
  },
  "every step": { harmonise: { by: "site" }, confounds: ["age"], scale: "z-score", select: [{ method: "t-test" }] },
}).map(([name, settings]) => ({ name, task: "classification", settings }));

const combinations = Object.keys(combiners).flatMap((method) => [
  { name: `${method} of GPs`, task: "classification", method, settings: {} },
  {
    name: `${method} of SVMs, one person lacking a source`,
    task: "classification",
    method,
    lacking: true,
    settings: { model: { type: "svm" } },
  },
  {
    name: `${method} for three classes`,
    task: "classification",
    method,
    classes: 3,
    settings: { model: { type: "lda" } },
  },
  ...(["tree", "logistic"].includes(method)
    ? []
    : [{ name: `${method} for regression`, task: "regression", method, settings: {} }]),
]);

const others = [
  { name: "imputation", task: "classification", missing: true, settings: { scale: "z-score" } },
  { name: "several training rows a person", task: "classification", blocks: true, settings: { confounds: ["age"] } },
  {
    name: "a tuned C and gamma",
    task: "classification",
    units: true,
    settings: { model: { type: "svm", kernel: "rbf", C: [1, 10], gamma: [0.001, 0.01] } },
  },
  { name: "a GP without its prior", task: "classification", settings: { model: { type: "gpc", prior: false } } },
  { name: "a stated alpha", task: "regression", units: true, settings: { model: { type: "ridge", alpha: 30 } } },
  {
    name: "nested leave-out",
    task: "classification",
    nested: true,
    settings: { select: [{ method: "t-test", keep: [3, 20] }] },
  },
  ...["gpc", "svm", "lda", "logistic"].map((type) => ({
    name: `${type} for three classes`,
    task: taskOf(type),
    classes: 3,
    settings: { model: { type } },
  })),
];

const createSelection = (task) => [{ method: task === "regression" ? "correlation" : "t-test", keep: [4, 8] }];

/** `visits` gives participants one to three samples each. */
const dependentRows = [
  ...["gpc", "lda", "gpr", "ridge"].map((type) => ({ name: type, task: taskOf(type), settings: { model: { type } } })),
  { name: "lda for three classes", task: "classification", classes: 3, settings: { model: { type: "lda" } } },
  ...Object.entries(defaultModel).flatMap(([task, model]) => [
    { name: `a Gaussian kernel for ${task}`, task, settings: { model: { ...model, kernel: "rbf" } } },
    { name: `tuned selection for ${task}`, task, settings: { select: createSelection(task) } },
    ...["kernel-sum", "mkl"].map((method) => ({ name: `${method} for ${task}`, task, method, settings: {} })),
  ]),
].map((pipeline) => ({ ...pipeline, name: `unequal visits: ${pipeline.name}`, visits: true }));

/** `outliers` adds extreme values: with `signal` they predict the target, so that training sets drop the cap. */
const automaticCaps = [
  { name: "typos", task: "classification", outliers: "typos" },
  {
    name: "typos, ComBat and confounds",
    task: "regression",
    outliers: "typos",
    settings: { harmonise: { by: "site" }, confounds: ["age"] },
  },
  { name: "signal in the tail", task: "regression", outliers: "signal" },
  { name: "signal in the tail, unequal visits", task: "regression", outliers: "signal", visits: true },
  { name: "signal in the tail, kernel-sum", task: "regression", outliers: "signal", method: "kernel-sum" },
].map(({ name, settings, ...rest }) => ({
  ...rest,
  name: `cap: auto with ${name}`,
  settings: { cap: "auto", scale: "z-score", ...settings },
}));

/** Every model, selector, step and combiner, from their tables, so that a new one is covered as it is added. */
export const PIPELINES = [
  ...models,
  ...selections,
  ...steps,
  ...combinations,
  ...others,
  ...dependentRows,
  ...automaticCaps,
];

/** Simulated people in unequal groups, with a clear effect. The folds are fixed by a column. */
export function dataFor({ task, classes = 2, missing, outliers }, width = 60) {
  const group = range(PEOPLE, (i) => (classes === 3 ? i % 3 : Number(i % 3 === 0)));
  const y = task === "regression" ? group.map((value, i) => 10 + 2 * value + Math.sin(i)) : group;
  const sources = [1, 2].map((seed) =>
    noise(seed, PEOPLE, width, (i, j) => (j < 10 && (j + seed) % classes === group[i] ? 2 : 0)),
  );
  if (missing) for (const i of range(PEOPLE)) sources[0][i][(7 * i) % width] = Number.NaN;
  for (const [k, i] of outliers ? [2, 9, 32].entries() : []) {
    for (const j of outliers === "signal" ? range(6) : [k]) sources[0][i][j] += 15 * 2 ** k;
    if (outliers === "signal") y[i] += 10 * 2 ** k;
  }
  return { y, sources };
}

export function planFor({ task, settings, method, lacking, blocks, nested, visits }, { y, sources }) {
  const make = (x, k) => {
    const rows = blocks
      ? x.flatMap((row) => [
          row.map((v, j) => v + (row[j ^ 1] - v) / 8),
          row.map((v, j) => v - (row[j ^ 1] - v) / 8),
          row,
        ])
      : x;
    const source = sourceOf(`source${k}`, rows, { model: defaultModel[task], ...settings });
    if (x[0].length === 60)
      source.layout = { kind: "image", parts: [{ grid: GRID, voxels: Int32Array.from(range(60)) }] };
    if (blocks)
      Object.assign(source, {
        trainingRows: range(PEOPLE, (i) => [3 * i, 3 * i + 1]),
        testRows: Int32Array.from(range(PEOPLE, (i) => 3 * i + 2)),
      });
    for (const sample of lacking && k ? [5, 16] : []) [source.trainingRows[sample], source.testRows[sample]] = [[], -1];
    return source;
  };
  const used = sources.slice(0, method ? 2 : 1).map(make);
  const columns = ["tree", "logistic"].includes(method) ? ["age", "site"] : [];
  return planOf(task === "regression" ? numeric("y", y) : categorical("y", y), used, {
    columns: [
      categorical(
        "fold",
        range(PEOPLE, (i) => i % 4),
      ),
      categorical(
        "site",
        range(PEOPLE, (i) => (i % 5 < 2 ? "A" : "B")),
      ),
      numeric(
        "age",
        range(PEOPLE, (i) => 20 + ((i * 17) % 31)),
      ),
    ],
    // Samples 12 apart have the same class and the same fold.
    ...(visits && {
      subject: categorical(
        "id",
        range(PEOPLE, (i) => (i < 30 ? i % 12 : i)),
      ),
    }),
    validation: { leave_out: "fold", inner: nested ? { leave_out: "fold" } : undefined },
    combine: method && { method, sources: used.map(({ name }) => name), columns, protocol: "nested" },
  });
}
