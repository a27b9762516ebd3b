import { lazy } from "../../numeric/lazy.ts";
import { originOf } from "../../numeric/row-panels.ts";
import { rowSums } from "../../numeric/row-sums.ts";
import type { PipelineSettings, Scale } from "../settings.ts";
import { afterStep, type Space } from "../space.ts";
import { createCap, fitRobustCap, measureExcess } from "./cap.ts";
import { withoutConfounds } from "./confounds.ts";
import { type Encoding, fitEncoding } from "./encoding.ts";
import { fitHarmonise } from "./harmonise.ts";
import { fitImputation } from "./impute.ts";
import { columnMoments, columnRanges } from "./moments.ts";
import type { Step } from "./step.ts";

/** A column that varies by less than this share of its size varies by float32 rounding alone. */
const RESOLUTION = 1e-6;

/** Subtracts the training mean. A view does the same on the fly, so only a saved model needs this step. */
export function centred(space: Space, rows: Int32Array): Space {
  function centre(): Step {
    const [sums] = rowSums(space.features(), rows, [{ weights: new Float64Array(rows.length).fill(1) }]);
    return { kind: "scale", centre: originOf(space.features()).map((value, j) => value + sums[j] / rows.length) };
  }
  return afterStep(space, centre, { gram: space.gram });
}

/** `cap: auto`. `adjustedNames` are the columns whose effects later steps remove. */
function applyRobustCap(space: Space, rows: Int32Array, adjustedNames: string[]): Space {
  const categories = adjustedNames.map(space.covariates).flatMap(({ levels, values }) => (levels ? [values] : []));
  const moments = lazy(() => columnMoments(space.features(), rows));
  const step = lazy(() => fitRobustCap(space.features(), rows, moments(), categories));
  return { ...afterStep(space, step), getExcess: lazy(() => measureExcess(space.features(), rows, step(), moments())) };
}

function scaled(space: Space, rows: Int32Array, scale: Exclude<Scale, "centre">, unadjusted?: Space): Space {
  return afterStep(space, () => {
    const features = space.features();
    const { means, deviations } = columnMoments(features, rows);
    const spreads = scale === "z-score" ? deviations : columnRanges(features, rows);
    // What is left of a column that a confound explains in full is rounding error, which must not be blown up.
    const before = unadjusted ? columnRanges(unadjusted.features(), rows) : spreads;
    const factors = new Float32Array(spreads.length);
    for (let j = 0; j < factors.length; j++) {
      if (spreads[j] > RESOLUTION * (Math.abs(means[j]) + before[j])) factors[j] = 1 / spreads[j];
    }
    return { kind: "scale", centre: new Float32Array(means), factors };
  });
}

/** The steps that read no label, in their order: imputation, `cap: auto`, ComBat, confounds, a numeric cap, scaling. */
export function prepare(source: Space, rows: Int32Array, settings: PipelineSettings, impute: boolean): Space {
  const { harmonise, confounds, cap, scale } = settings;
  const encodeColumns = (names: string[]): Encoding =>
    fitEncoding([...new Set(names)], source.covariates, rows, settings.confound_model);
  const site = harmonise ? [harmonise.by] : [];
  const complete = impute
    ? afterStep(source, () => fitImputation(source, rows, encodeColumns([...site, ...confounds])))
    : source;
  // Where sites differ in a confound, ComBat would take part of its effect, and the regression would then miss the rest.
  const preserved = [...(harmonise?.preserve ?? []), ...confounds].filter((name) => name !== harmonise?.by);
  const harmoniseSites = (space: Space): Space =>
    harmonise ? afterStep(space, () => fitHarmonise(space, rows, harmonise, encodeColumns(preserved))) : space;
  // An outlier would distort ComBat's and the confounds' estimates, and with them every row, so `cap: auto` precedes
  // both. Only a site that ComBat adapts to must come first, since no training row tells its offset.
  const adapts = harmonise?.new_site === "adapt";
  const uncapped = adapts ? harmoniseSites(complete) : complete;
  const capped = cap === "auto" ? applyRobustCap(uncapped, rows, [...site, ...confounds]) : uncapped;
  const harmonised = adapts ? capped : harmoniseSites(capped);
  const adjusted = confounds.length ? withoutConfounds(harmonised, encodeColumns(confounds), rows) : harmonised;
  const limited =
    typeof cap === "number"
      ? afterStep(adjusted, () => createCap(columnMoments(adjusted.features(), rows), cap))
      : adjusted;
  const result =
    scale === "centre" ? limited : scaled(limited, rows, scale, adjusted === harmonised ? undefined : harmonised);
  return cap === "auto" ? { ...result, getExcess: capped.getExcess } : result;
}
