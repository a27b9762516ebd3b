import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mutateModel } from "../../../test/support/mutations.ts";
import { dataFor, PIPELINES, planFor } from "../../../test/support/pipelines.ts";
import { range } from "../../../test/support/plan.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { createAnalysis } from "../../inference/analysis.ts";
import { columnOf } from "../../inference/plan.ts";
import { stream } from "../../numeric/random.ts";
import { indices } from "../../numeric/vector.ts";
import { applySaved } from "../../pipeline/apply-saved.ts";

import { InputError } from "../../problems.ts";
import { decodeModel } from "./decode.ts";
import { encodeModel } from "./encode.ts";

/** Trains on three folds, and predicts everyone through the pipeline itself. */
function train(pipeline, width) {
  const plan = planFor(pipeline, dataFor(pipeline, width));
  const analysis = createAnalysis(plan, 0);
  const [{ training }] = analysis.design.split(plan.target.values);
  const everyone = indices(plan.target.values.length);
  const fits = plan.sources.map((_, k) => analysis.fitSource(k, training));
  const predictions = fits.map((fit) => fit.predict(everyone));
  const combined = plan.combine && analysis.fitCombined(training, fits);
  const summary = { kind: "table", features: width, samples: 30, imputed_values: 0 };
  const model = {
    brainfold: "test",
    task: plan.task,
    target: { name: "y", levels: plan.target.levels },
    sources: plan.sources.map(({ name, layout, settings }) => ({ name, layout, summary: { ...summary, settings } })),
    columns: Object.values(plan.columns).map(({ name, levels }) => ({ name, levels })),
    combine: plan.combine,
    models: [
      {
        name: "m",
        source: combined ? undefined : "source0",
        classes: plan.target.levels,
        prevalence: 0.5,
        predictor: (combined ?? fits[0]).save(),
      },
    ],
  };
  const data = {
    samples: everyone.length,
    source: (name) => plan.sources.find((source) => source.name === name),
    covariates: (name) => columnOf(plan, name),
  };

  return { model, data, direct: combined?.predictFrom(predictions, everyone) ?? predictions[0] };
}

describe.each(PIPELINES)("$name", (pipeline) => {
  test.each(pipeline.settings.select?.[0].method === "clusters" ? [60] : [60, 8])(
    "is saved whole, with %i features",
    (width) => {
      const { model, data, direct } = train(pipeline, width);
      const [{ predictor }] = model.models;
      const saved = applySaved(decodeModel(encodeModel(model), "file").models[0].predictor, data);
      expect(saved).toEqual(applySaved(predictor, data));

      expectClose(saved.score, direct.score, 1e-4, "scores");
      expectClose(saved.probability ?? [], direct.probability ?? [], 1e-4, "probabilities");
    },
  );
});

const named = (name) => PIPELINES.find((pipeline) => pipeline.name === name);

test("a linear model's file grows with its features, not with its people", () => {
  const [narrow, wide] = [1000, 2000].map(
    (width) => encodeModel({ ...train(named("gpc, linear"), width).model, sources: [] }).length,
  );
  // A weight and a mean for each feature.
  expect(wide - narrow).toBeLessThan(1000 * 2 * 4 + 100);
});

describe("a file that is not whole", () => {
  const file = encodeModel(train(named("every step"), 60).model);
  const refusal = (bytes) => {
    try {
      decodeModel(Buffer.from(bytes), "file");
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      return error.problems[0].code;
    }
  };

  test("is refused as cut off, changed, newer or foreign", () => {
    expect(refusal(file.subarray(0, -100))).toBe("damaged-model");
    expect(refusal(file.with(file.length - 99, ~file.at(-99)))).toBe("damaged-model");
    expect(refusal(Buffer.concat([Buffer.from("brainfold model 3"), file.subarray(17)]))).toBe("newer-model");
    expect(refusal(readFileSync("package.json"))).toBe("not-a-model");
    expect(refusal([])).toBe("not-a-model");
  });

  const needsOf = ({ sources, columns }) => JSON.stringify([sources, columns]);

  test.each(["every step", "tree of GPs", "mkl for three classes", "svm, rbf", "clusters for regression"])(
    "is refused, or still predicts, when its header is changed and its checksum made to fit: %s",
    (name) => {
      const { model, data } = train(named(name), 60);
      const needs = needsOf(decodeModel(encodeModel(model), "file"));
      const random = stream(1, name);
      const outcomes = range(Number(process.env.BRAINFOLD_FUZZ ?? 200), () => {
        const bytes = mutateModel(random, encodeModel(model));
        if (refusal(bytes)) return "refused";
        const changed = decodeModel(bytes, "file");
        // The loader lays new data out as the file says, and refuses data that do not fit.
        if (needsOf(changed) !== needs) return "other data";
        expect(applySaved(changed.models[0].predictor, data).score.length % data.samples).toBe(0);
        return "predicted";
      });
      expect(outcomes).toEqual(expect.arrayContaining(["refused", "predicted"]));
    },
  );
});
