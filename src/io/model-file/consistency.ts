/** Checks that a model's parts fit together, so that applying it can neither loop nor read outside an array. */
import { determinant } from "../../image/affine.ts";
import { voxelCount } from "../../image/grid.ts";
import type { Layout } from "../../image/types.ts";
import { sum } from "../../numeric/vector.ts";
import type { Stack } from "../../pipeline/combine/stack.ts";
import { outputsFor } from "../../pipeline/estimator.ts";
import type { Recipe, SavedModel } from "../../pipeline/saved.ts";
import type { Encoding, Term } from "../../pipeline/steps/encoding.ts";
import type { Step } from "../../pipeline/steps/step.ts";
import type { TrainedModel } from "../../results/trained-model.ts";
import { LIMITS } from "../nifti/header.ts";

function need(condition: boolean, part: string): void {
  if (!condition) throw new Error(`${part} does not fit the rest of the model`);
}

const areIndices = (values: Int32Array, count: number): boolean =>
  values.length > 0 && values.every((value, i) => value < count && value > (i ? values[i - 1] : -1));

const haveLength = (length: number, arrays: (ArrayLike<number> | undefined)[]): boolean =>
  arrays.every((values) => values === undefined || values.length === length);

function widthOfLayout(layout: Layout): number {
  if (layout.kind === "table") return layout.features.length;
  for (const { grid, voxels } of layout.parts) {
    need(
      voxelCount(grid) <= LIMITS.voxels && determinant(grid.affine) !== 0 && areIndices(voxels, voxelCount(grid)),
      "a mask",
    );
  }
  return sum(layout.parts.map(({ voxels }) => voxels.length));
}

function checkTerms(model: TrainedModel, terms: Omit<Term, "mean">[]): void {
  const isKnown = ({ column, level }: Omit<Term, "mean">): boolean =>
    model.columns.some(({ name, levels }) => name === column && (levels === undefined) === (level === undefined));
  need(terms.every(isKnown), "a column");
}

function countOfEncoding(model: TrainedModel, { terms, combinations }: Encoding): number {
  checkTerms(model, terms);
  need(haveLength(terms.length, combinations), "a column's encoding");
  need(
    terms.every(({ knots }) => !knots || (knots[0] < knots[1] && knots[1] < knots[2])),
    "a spline",
  );
  return combinations.length;
}

function widthAfter(model: TrainedModel, step: Step, width: number): number {
  switch (step.kind) {
    case "select":
      need(areIndices(step.columns, width), "a selection");
      return step.columns.length;
    case "average":
      need(
        step.groups.every((group) => group.every((column) => column >= 0 && column < width)),
        "a cluster",
      );
      return step.groups.length;
    case "impute":
      need(haveLength(width, [step.values]), "an imputation");
      return step.regression ? widthAfter(model, { kind: "regress", ...step.regression }, width) : width;
    case "cap":
      need(haveLength(width, [step.lowest, step.highest]), "a cap");
      return width;
    case "scale":
      need(haveLength(width, [step.centre, step.factors]), "a scaling");
      return width;
    case "regress":
      need(
        countOfEncoding(model, step.encoding) === step.coefficients.length && haveLength(width, step.coefficients),
        "a confound",
      );
      return width;
    case "harmonise": {
      const { intercept, slopes, sd, sites } = step.parameters;
      checkTerms(model, [{ column: step.by, level: "" }]);
      need(slopes.rows === countOfEncoding(model, step.preserved) && slopes.columns === width, "ComBat");
      need(slopes.data.length === slopes.rows * width, "ComBat");
      need(haveLength(width, [intercept, sd, ...sites.flatMap(({ shift, scale }) => [shift, scale])]), "ComBat");
      return width;
    }
  }
}

function widthOf(model: TrainedModel, recipe: Recipe): number {
  if ("step" in recipe) return widthAfter(model, recipe.step, widthOf(model, recipe.from));
  if ("join" in recipe) {
    need(recipe.join.length > 0 && recipe.join.length === recipe.factors.length, "a kernel sum");
    return sum(recipe.join.map((part) => widthOf(model, part)));
  }
  const source = model.sources.find(({ name }) => name === recipe.source);
  need(source !== undefined, "a source");
  return widthOfLayout(source?.layout as Layout);
}

function checkModel(model: TrainedModel, { recipe, gaussian, outputs, readout }: SavedModel, classes: number): void {
  const width = widthOf(model, recipe);
  need(
    haveLength(outputsFor(classes), [outputs.map(({ bias }) => bias), readout.thresholds, readout.slopes]),
    "the list of classes",
  );
  need(haveLength(width, gaussian?.rows ?? []), "a support vector");
  need(
    haveLength(
      gaussian?.rows.length ?? width,
      outputs.map(({ coefficients }) => coefficients),
    ),
    "a weight map",
  );
  for (const { coefficients, spread } of outputs) {
    const side = coefficients.length + 1;
    const { rows, columns, data } = spread?.explained ?? { rows: side, columns: side };
    need(rows === side && columns === side && haveLength(side * side, [data]), "a predictive variance");
  }
}

function checkStack(model: TrainedModel, { classes, slopes, terms, rule }: Stack, sources: number): void {
  checkTerms(model, terms);
  const inputs = sources * outputsFor(classes) + terms.length;
  need(sources > 0 && slopes.length === sources * outputsFor(classes), "the combiner");
  if (rule.kind === "mean") need(haveLength(outputsFor(classes), [rule.slopes]), "the combiner");
  if (rule.kind === "logistic") {
    need(
      rule.outputs.length === outputsFor(classes) &&
        haveLength(
          inputs,
          rule.outputs.map(({ weights }) => weights),
        ),
      "the combiner",
    );
  }
  if (rule.kind !== "tree") return;
  const { nodes } = rule.tree;
  need(
    nodes.length > 0 &&
      haveLength(
        classes,
        nodes.map(({ shares }) => shares),
      ),
    "the tree",
  );
  for (const [at, { split }] of nodes.entries()) {
    need(
      !split ||
        (split.input < inputs && [split.left, split.right].every((child) => child > at && child < nodes.length)),
      "the tree",
    );
  }
}

function checkSource({ layout, profile, fingerprints }: TrainedModel["sources"][0]): void {
  const width = widthOfLayout(layout);
  need(width > 0, "a source");
  const profiled = profile?.columns.map(({ feature }) => feature) ?? [];
  need(
    profiled.every((feature, c) => feature < width && feature > (profiled[c - 1] ?? -1)),
    "a profile",
  );
  need(
    (fingerprints?.blocks ?? []).every(({ columns }) => columns.every((column) => column < profiled.length)),
    "a fingerprint",
  );
}

export function checkConsistency(model: TrainedModel): void {
  const levels = model.target.levels ?? [];
  need(model.task === "classification" ? levels.length > 1 : !model.target.levels, "the target");
  for (const source of model.sources) checkSource(source);
  for (const { predictor, classes = [], source } of model.models) {
    need(
      classes.every((name) => levels.includes(name)) && classes.length > 1 === levels.length > 1,
      "the list of classes",
    );
    need(
      source === undefined ? model.combine !== undefined : model.sources.some(({ name }) => name === source),
      "a source",
    );
    for (const own of predictor.kind === "model" ? [predictor] : predictor.sources)
      checkModel(model, own, classes.length);
    if (predictor.kind === "model") continue;
    need(predictor.stack.classes === classes.length, "the combiner");
    checkStack(model, predictor.stack, predictor.sources.length);
  }
}
