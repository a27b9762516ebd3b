import type { Results } from "../../results/types.ts";
import { confusionMatrix } from "../figures/confusion.ts";
import { calibrationCurve, rocCurve } from "../figures/curves.ts";
import { metricAxis } from "../figures/metric-axis.ts";
import { nullDistribution } from "../figures/null-distribution.ts";
import { predictedAgainstObserved, predictionStrips } from "../figures/predictions.ts";
import { count, fixed, pEquals, sentences } from "../format.ts";
import type { Figure } from "../gallery.ts";
import type { NamedModel } from "../leads.ts";
import { leadingMetric } from "../metrics.ts";
import type { SamplePrediction } from "../samples.ts";

function predictionsFigure({ classes }: NamedModel, samples: SamplePrediction[], results: Results): Figure | undefined {
  if (samples.length === 0) return undefined;
  const unit = results.design.samples === results.design.people ? "person" : "sample";
  const dot = `Each dot is one ${unit}${results.design.repeats > 1 ? ", averaged over the repeats" : ""}`;
  if (!classes?.length) {
    return {
      name: "predicted",
      title: "Predicted against observed",
      caption: `${dot}. Perfect predictions would lie on the dashed line.`,
      drawing: predictedAgainstObserved(samples, results.target),
    };
  }
  // With more than two classes, one score has no direction to plot.
  if (classes.length > 2 && samples[0].probability === undefined) return undefined;
  return {
    name: "predictions",
    title: `Each ${unit}'s prediction`,
    caption: `${dot}, in the row of the observed class.${results.design.repeats > 1 ? " Its colour follows most repeats." : ""}`,
    drawing: predictionStrips(samples, classes),
  };
}

function confusionFigure({ confusion, classes, chi_square }: NamedModel, { design }: Results): Figure | undefined {
  if (!confusion || !classes) return undefined;
  return {
    name: "confusion",
    title: "Confusion matrix",
    caption: sentences(
      `Samples${design.repeats > 1 ? ", averaged over the repeats" : ""}, shaded by their share of each observed class.`,
      chi_square &&
        Number.isFinite(chi_square.statistic) &&
        `χ² = ${fixed(chi_square.statistic, 1)} (${pEquals(chi_square.p_value)}) is only for comparison with older papers: it assumes independent predictions.`,
    ),
    drawing: confusionMatrix(confusion, classes),
  };
}

function nullFigure(
  { permutations, metrics, p_value, p_value_familywise }: NamedModel,
  results: Results,
): Figure | undefined {
  const value = metrics[leadingMetric(results.task)];
  if (!permutations?.null_distribution.length || value === undefined || p_value === null) return undefined;
  return {
    name: "null",
    title: "Permutation null distribution",
    caption: sentences(
      `The scores from ${count(permutations.count, "permutation")}, in which ${results.design.permutation_scheme}.`,
      permutations.fixed_predictions &&
        "The real predictions were scored against them, which gave a larger p-value than refitting.",
      permutations.stopped_early && "They stopped early, once the result could no longer be significant.",
      p_value_familywise !== undefined &&
        `The p-value in the figure is uncorrected; across the sources, the family-wise ${pEquals(p_value_familywise)}.`,
    ),
    drawing: nullDistribution(
      permutations.null_distribution,
      { value, label: `Observed, ${pEquals(p_value)}` },
      (values) => metricAxis(results, values),
    ),
  };
}

/** Those that the model's results allow. `suffix` ends their file names. */
export function modelFigures(model: NamedModel, samples: SamplePrediction[], results: Results, suffix = ""): Figure[] {
  const { roc, calibration, metrics, auc_pooled } = model;
  const figures: (Figure | undefined)[] = [
    predictionsFigure(model, samples, results),
    confusionFigure(model, results),
    nullFigure(model, results),
    roc && {
      name: "roc",
      title: "ROC curve",
      caption: sentences(
        "The true-positive rate against the false-positive rate, over every possible threshold. The dashed line is chance.",
        auc_pooled
          ? "Too few samples share a fold with a sample of the other class, so the AUC is pooled over folds, which biases it low."
          : results.kind !== "external" && "The curve pools all folds; the AUC is computed within them.",
      ),
      drawing: rocCurve(roc, metrics.auc),
    },
    calibration && {
      name: "calibration",
      title: "Calibration",
      caption: `How often the class was ${model.classes?.[1]}, among samples given similar probabilities. These were first adjusted to how common that class is in this sample. On the dashed line, they can be taken at face value.`,
      drawing: calibrationCurve(calibration),
    },
  ];
  return figures.flatMap((figure) =>
    figure ? { ...figure, name: `${figure.name}_${model.name}${suffix}`, optimistic: model.optimistic } : [],
  );
}
