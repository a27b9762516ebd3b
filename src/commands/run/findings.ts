import type { Layout } from "../../image/types.ts";
import { findDomains } from "../../inference/domains.ts";
import { classCount, type Plan } from "../../inference/plan.ts";
import { assumedPrevalence } from "../../inference/summarise.ts";
import type { FeatureMap } from "../../mapping/feature-maps.ts";
import { brainMapsOf, featureRowsOf, meanImage, nodeMapName } from "../../mapping/lay-out.ts";
import { pickIndices } from "../../numeric/vector.ts";
import type {
  CombineSummary,
  DesignSummary,
  ModelResult,
  PredictionRow,
  Results,
  RunFindings,
  SourceSummary,
} from "../../results/types.ts";
import { shapiroWilk } from "../../stats/shapiro-wilk.ts";
import type { LoadedStudy } from "../../study/types.ts";
import { provenanceOf } from "../provenance.ts";
import { predictionRows } from "../tables.ts";
import type { Observation } from "./comparison.ts";

export function summariseSources({ plan, facts }: LoadedStudy): [string, SourceSummary][] {
  return plan.sources.map(({ name, layout, features, testRows, settings }) => [
    name,
    {
      kind: layout.kind,
      features: features.columns,
      samples: testRows.filter((row) => row >= 0).length,
      imputed_values: facts[name].imputedValues,
      smooth: facts[name].smooth,
      settings,
    },
  ]);
}

/** The resolved study keeps a `model` of its own only for a kernel combiner. */
export function summariseCombiner({ plan: { combine, model }, resolved }: LoadedStudy): CombineSummary | undefined {
  return combine && { ...combine, model: resolved.model ? model : undefined };
}

/** Points each node of a tree at its map, by the map's full name. */
function withNodeMaps(name: string, model: ModelResult): ModelResult {
  if (!model.combination?.tree) return model;
  const tree = model.combination.tree.map(({ split, ...node }) => ({
    ...node,
    split: split && { ...split, map: split.map && nodeMapName(name, split.map) },
  }));
  return { ...model, combination: { ...model.combination, tree } };
}

export function modelsByName(observations: Observation[], models: ModelResult[][]): Results["models"] {
  return Object.fromEntries(
    observations.flatMap(({ names }, c) => names.map((name, k) => [name, withNodeMaps(name, models[c][k])])),
  );
}

export function observedResults(loaded: LoadedStudy, design: DesignSummary, observations: Observation[]): Results {
  const { task, target, seed } = loaded.plan;
  return {
    ...provenanceOf(loaded, seed),
    kind: "cross-validation",
    status: "observed",
    task,
    target: target.name,
    design,
    sources: Object.fromEntries(summariseSources(loaded)),
    models: modelsByName(
      observations,
      observations.map(({ models }) => models),
    ),
    combine: summariseCombiner(loaded),
    confounds_alone: observations.length === 1 ? observations[0].confoundsAlone : undefined,
    confounds_alone_by_pair:
      observations.length > 1 && observations[0].confoundsAlone
        ? Object.fromEntries(
            observations.flatMap(({ suffix, confoundsAlone }) =>
              confoundsAlone ? [[suffix.slice(1), confoundsAlone]] : [],
            ),
          )
        : undefined,
    target_normality: task === "regression" ? shapiroWilk(target.values) : undefined,
  };
}

export function predictionsOf({ tableRows }: LoadedStudy, observations: Observation[]): PredictionRow[] {
  return observations.flatMap(({ plan, samples, names, heldOut, folds }) => {
    const perRepeat = folds.filter(({ repeat }) => repeat === 0).length;
    const rows = heldOut.flatMap((own, k) =>
      predictionRows(own, {
        model: names[k],
        subject: plan.subject,
        tableRows: pickIndices(tableRows, samples),
        classes: plan.target.levels,
        prevalence:
          plan.prevalence === undefined ? undefined : { from: assumedPrevalence(plan, k), to: plan.prevalence },
        normOf: (entry) => folds[own.repeat[entry] * perRepeat + own.fold[entry]].norms.at(k),
      }),
    );
    const domains = findDomains(plan);
    if (!domains) return rows;
    const transferByRow = new Map(Array.from(samples, (sample, i) => [tableRows[sample], domains.isTransfer[i]]));
    return rows.map((row) => ({ ...row, extra: { ...row.extra, transfer: transferByRow.get(row.row) as number } }));
  });
}

/** `maps` holds each observation's maps, model by model. */
export function layOutMaps(
  { atlas, background }: LoadedStudy,
  open: Plan,
  observations: Observation[],
  maps: FeatureMap[][][],
): Pick<RunFindings, "maps" | "features" | "background"> {
  const layouts = new Map<string, Layout>(open.sources.map(({ name, layout }) => [name, layout]));
  const byModel = observations.flatMap(({ plan, names }, c) =>
    names.map((model, k) => ({
      model,
      isCombined: k === plan.sources.length,
      chance: classCount(plan) ? 1 / classCount(plan) : 0,
      maps: maps[c][k],
    })),
  );
  return {
    maps: byModel.flatMap((own) => brainMapsOf(own, layouts, atlas)),
    features: byModel.flatMap((own) => featureRowsOf(own, layouts)),
    background: background ?? meanImage(open.sources),
  };
}
