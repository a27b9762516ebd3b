import type { Procedure } from "../../pipeline/fit-record.ts";
import type { Splitting } from "../../pipeline/settings.ts";
import type { DesignSummary, Results, RunFindings } from "../../results/types.ts";
import { count, fixed, list, pEquals, people, sentences, whole } from "../format.ts";
import { describeInference, formatMetricName } from "./inference.ts";
import { combinationText, sourcesText } from "./models.ts";
import { describeStep, getProcedures } from "./procedure.ts";
import type { Cite } from "./references.ts";

export function sampleText({
  samples,
  people: persons,
  classes,
}: Pick<DesignSummary, "samples" | "people" | "classes">): string {
  const sizes = classes && Object.entries(classes).map(([name, size]) => `${name}: ${whole(size)}`);
  return `${samples === persons ? "" : `${count(samples, "sample")} from `}${people(persons)}${sizes ? ` (${sizes.join(", ")})` : ""}`;
}

export function splittingText(splitting: Splitting, { study }: Results): string {
  if ("leave_out" in splitting) {
    return `leave-one-${splitting.leave_out === study.subject ? "person" : splitting.leave_out}-out cross-validation`;
  }
  return `${splitting.folds}-fold cross-validation${splitting.repeats > 1 ? `, repeated ${splitting.repeats} times` : ""}`;
}

function dataText(results: Results): string {
  const { versions, target, target_normality: normality } = results;
  const incompleteCount = results.design.incomplete_samples;
  return sentences(
    `Brainfold ${versions.brainfold} was used to predict ${target} in ${sampleText(results.design)}.`,
    incompleteCount !== undefined &&
      `${count(incompleteCount, "further sample")} with a missing confound ${incompleteCount === 1 ? "was" : "were"} left out.`,
    normality && `A Shapiro–Wilk test of ${target} gave W = ${fixed(normality.w, 3)}, ${pEquals(normality.p_value)}.`,
  );
}

/** Stacking combiners have no threshold or tuning of their own, so they do not count among the fits. */
function getModelProcedures(results: Results): Procedure[] {
  const sources = [...Object.keys(results.sources), ...(results.combine?.model ? [undefined] : [])];
  return sources.flatMap((source) => getProcedures(results, source));
}

function thresholdText(results: Results): string | undefined {
  const isMulticlass = Object.values(results.models).some(({ classes = [] }) => classes.length > 2);
  return describeStep(
    getModelProcedures(results),
    (record) => record.threshold_moved,
    isMulticlass
      ? "Each boundary was moved towards the midpoint of its two classes' mean scores under inner cross-validation"
      : "The decision threshold lay midway between the classes' mean scores under inner cross-validation",
  );
}

function validationText(results: Results): string {
  const { validation, folds, train_on, domains } = results.design;
  if (!validation) {
    const { trained_on: study } = results;
    const origin = study ? `, which Brainfold ${study.brainfold} made in a study of ${sampleText(study)},` : "";
    return `The saved model${origin} was applied to these samples without refitting.`;
  }
  const criteria = validation.tune_on?.length
    ? `, on ${validation.tune_on.map(formatMetricName).join(" and then ")}`
    : "";
  return sentences(
    `Performance was estimated by ${splittingText(validation, results)}${"leave_out" in validation ? ` (${count(folds, "fold")})` : ""}.`,
    validation.group_by &&
      validation.group_by.length > 0 &&
      `People who share a value of ${list(validation.group_by, "or")} were kept together in the folds.`,
    train_on && `Only samples with ${train_on} were used for training.`,
    domains &&
      `Held-out samples with ${domains.transfer} (transfer) and with ${domains.training} (training domain) were scored separately.`,
    "Each source's preprocessing and model were fitted on the training samples of each fold alone.",
    thresholdText(results),
    describeStep(
      getModelProcedures(results),
      (record) => record.tuned,
      `Settings were tuned within each training fold by inner ${validation.inner ? splittingText(validation.inner, results) : "cross-validation"}${criteria}`,
    ),
    Object.values(results.models).some(({ adjustment }) => adjustment) &&
      "For comparison, the models were also cross-validated on the same folds without the removal of sites and confounds.",
  );
}

function mapsText({ maps, features }: RunFindings, cite: Cite): string {
  const kinds = new Set<string>([
    ...maps.map(({ kind }) => kind),
    ...features.flatMap(({ values }) => Object.keys(values)),
  ]);
  return sentences(
    kinds.has("weight") && "Weights came from a model trained on all training samples, and were not tested.",
    kinds.has("pattern") &&
      `Patterns came from regressing each feature on the model's score ${cite("Haufe et al., 2014")}.`,
    kinds.has("gmap") && `The g-map weighted each sample by its latent mean ${cite("Marquand et al., 2010")}.`,
    kinds.has("selection") && "Selection maps give the share of folds that kept each feature.",
    kinds.has("sensitivity") &&
      `Non-linear models were described by sensitivity maps ${cite("Rasmussen et al., 2011")}.`,
    kinds.has("searchlight") &&
      `A searchlight ${cite("Kriegeskorte et al., 2006")} mapped the cross-validated score around each voxel.`,
  );
}

export function runMethods(findings: RunFindings, cite: Cite): string[] {
  const { results } = findings;
  return [
    sentences(dataText(results), sourcesText(results, cite), combinationText(results, cite)),
    sentences(validationText(results), describeInference(results, cite), mapsText(findings, cite)),
  ];
}
