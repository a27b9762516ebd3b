import { getDependence } from "../../inference/dependence.ts";
import { checkInferredBlocks } from "../../inference/describe-design.ts";
import { columnOf, type Plan } from "../../inference/plan.ts";
import type { Column } from "../../numeric/column.ts";
import { pick, pickIndices } from "../../numeric/vector.ts";
import type { Source } from "../../pipeline/source.ts";
import { InputError } from "../../problems.ts";
import type { UnivariateSettings, UnivariateTest } from "../../results/univariate.ts";
import { buildModel, type Design } from "./design.ts";
import { getResidualDf } from "./linear-model.ts";
import { createResampler } from "./resampling.ts";
import { selectSamples } from "./terms.ts";
import { findPairingUnit, findStructure } from "./units.ts";

/** One t map to be made and tested, as plain data. */
export interface Contrast {
  name: string;
  test: UnivariateTest;
  /** What a positive t means, in words. */
  positive: string;
  people: number;
  /** What was left out, in sentences. */
  notes: string[];
  design: Design;
}

/** The samples of one contrast, and the columns whose highest term it tests: none, the target, or an interaction. */
interface Question {
  name: string;
  positive: string;
  samples: number[];
  factors: Column[];
}

function refuse(key: string, message: string, remedy?: string): never {
  throw new InputError({ code: "univariate-design", key, message, remedy });
}

function questionsOf(plan: Plan<unknown>, source: Source<unknown>, settings: UnivariateSettings): Question[] {
  const { target } = plan;
  const { name } = source;
  const samples = [...source.testRows.keys()].filter((sample) => source.testRows[sample] >= 0);
  const condition = settings.condition === undefined ? undefined : columnOf(plan, settings.condition);
  if (settings.test === "one-sample") {
    if (condition) refuse("univariate.condition", "A one-sample test has no condition.", "Remove one of the two keys.");
    return [{ name, positive: "mean > 0", samples, factors: [] }];
  }
  if (condition && condition.levels?.length !== 2) {
    const message = `"${condition.name}" has ${condition.levels?.length} values, but an interaction needs two.`;
    refuse("univariate.condition", message, "Keep two of them with `where`.");
  }
  const factors = condition ? [target, condition] : [target];
  const difference = condition && `${condition.levels?.[1]} − ${condition.levels?.[0]}`;
  const { levels } = target;
  if (!levels) return [{ name, positive: `${difference ?? "the value"} rises with ${target.name}`, samples, factors }];
  return levels.flatMap((high, b) =>
    levels.slice(0, b).map((low, a) => ({
      name: levels.length > 2 ? `${name}_${high}-vs-${low}` : name,
      positive: difference ? `${difference} is larger in ${high} than in ${low}` : `${high} > ${low}`,
      samples: samples.filter((sample) => target.values[sample] === a || target.values[sample] === b),
      factors,
    })),
  );
}

function nameOfTest(factors: Column[], differenced: boolean): UnivariateTest {
  if (factors.length !== 1) return factors.length === 0 ? "one-sample" : "interaction";
  if (!factors[0].levels) return "regression";
  return differenced ? "paired" : "two-sample";
}

function buildContrast(
  plan: Plan<unknown>,
  source: Source<unknown>,
  question: Question,
  settings: UnivariateSettings,
): Contrast {
  const { name, positive } = question;
  const key = `sources.${source.name}`;
  const { confounds, harmonise, confound_model: confoundModel = "spline" } = source.settings;
  const covariates = [...new Set([...confounds, ...(harmonise ? [harmonise.by] : [])])]
    .filter((covariate) => !question.factors.some((factor) => factor.name === covariate))
    .map((covariate) => columnOf(plan, covariate));
  // An imputed covariate would leave its sample confounded, whatever `missing_confounds` says.
  const samples = question.samples.filter((sample) => covariates.every(({ values }) => !Number.isNaN(values[sample])));
  const select = (column: Column): Column => selectSamples(column, samples);
  const dependence = getDependence(plan);
  const blockProblems = dependence.samplingUnit === dependence.blocks ? checkInferredBlocks(plan) : [];
  if (blockProblems.length) throw new InputError(blockProblems);
  const pairingUnit =
    settings.test !== "paired"
      ? undefined
      : (findPairingUnit(plan, select) ??
        refuse(
          "univariate.test",
          `Nothing pairs the samples: "${plan.target.name}" does not vary within people or blocks.`,
          "Name the column of matched pairs in `validation.permute_within`.",
        ));
  const { incompleteCount, ...structure } = findStructure(plan, dependence, question.factors, select, pairingUnit);
  const { units, within, strata, unitName } = structure;
  const design: Design = {
    ...structure,
    rows: pickIndices(source.testRows, samples),
    covariates: [...new Map([...covariates.map(select), ...strata].map((column) => [column.name, column])).values()],
    confoundModel,
    isPooled: settings.variance === "pooled",
  };

  const model = buildModel(design);
  if (units.length < 2 || (model && getResidualDf(model) < 1)) {
    const terms = model ? ` for ${model.nuisance.length + 1} terms` : "";
    refuse(key, `"${name}" has ${units.length} independent observations: too few${terms}.`);
  }
  if (!model) {
    const names = design.covariates.map((covariate) => covariate.name).join(", ");
    const cause = names ? `the covariates (${names}) explain it fully` : "a group is empty";
    refuse(key, `The effect "${positive}" cannot be estimated: ${cause}.`);
  }
  const { description, canVary } = createResampler(design, model, plan.seed);
  if (!canVary)
    refuse(key, `The null distribution of "${name}" cannot vary: ${description}, where they are all alike.`);

  const droppedCount = question.samples.length - samples.length;
  const withinNames = within.map((factor) => factor.name).join(" and ");
  const notes = [
    droppedCount > 0 &&
      `"${name}" leaves out ${droppedCount} of ${question.samples.length} samples, which have a missing covariate.`,
    incompleteCount > 0 &&
      `"${name}" leaves out ${incompleteCount} of ${units.length + incompleteCount} values of ${unitName}, which lack some values of ${withinNames}.`,
  ];
  return {
    name,
    test: nameOfTest(question.factors, within.length > 0),
    positive,
    people: new Set(pick(select(plan.subject).values, units.flat())).size,
    notes: notes.filter((note) => note !== false),
    design,
  };
}

/** What `univariate` maps for one source. Throws `InputError` for a design that cannot be tested. */
export function contrastsOf(plan: Plan<unknown>, source: Source<unknown>, settings: UnivariateSettings): Contrast[] {
  return questionsOf(plan, source, settings).map((question) => buildContrast(plan, source, question, settings));
}
