import { setImmediate } from "node:timers/promises";
import { listAdjustedColumns } from "../../inference/adjustment.ts";
import { validateExternally, withFamilywise } from "../../inference/external.ts";
import { summariseSamplingUnit } from "../../inference/sampling-unit.ts";
import type { Column } from "../../numeric/column.ts";
import { sum, where } from "../../numeric/vector.ts";
import type { NamedPredictor, TrainedModel } from "../../results/trained-model.ts";
import type { Results } from "../../results/types.ts";
import type { HeldOut } from "../../stats/held-out.ts";
import { selectHeldOut } from "../../stats/metrics.ts";
import { createUniformPriors } from "../../stats/priors.ts";
import type { NewSamples } from "../../study/new-samples.ts";
import type { Progress } from "../../work.ts";
import { provenanceOf } from "../provenance.ts";
import { findTrainingSamples } from "../training-marks.ts";

function trainedOn({ brainfold, target, training }: TrainedModel): Results["trained_on"] {
  if (!training) return undefined;
  const { samples, people, class_sizes: sizes } = training;
  const classes = sizes && Object.fromEntries(sizes.map((size, k) => [target.levels?.[k], size]));
  return { brainfold, samples, people, classes };
}

interface ValidationOptions {
  permutations: number;
  /** The proportion of positives that the new study states. */
  prevalence?: number;
  progress: (progress: Progress) => void;
}

/** A model file stores the assumed prevalence of two classes. For more classes the priors follow from `balance`. */
function getSavedPriors({ sources, combine, training }: TrainedModel, predictor: NamedPredictor): number[] {
  const { source, classes = [], prevalence } = predictor;
  if (prevalence !== undefined) return [1 - prevalence, prevalence];
  // A stacking combiner stores no model settings; it shares the study's `balance` with its sources.
  const models =
    source === undefined && combine?.model
      ? [combine.model]
      : sources.filter(({ name }) => name === (source ?? name)).map(({ summary }) => summary.settings.model);
  const sizes = training?.class_sizes;
  if (!sizes || models.some(({ balance }) => balance !== false)) return createUniformPriors(classes.length);
  return sizes.map((size) => size / sum(sizes));
}

/** The samples in which a confound of one of these sources is missing. Their predictions are still confounded. */
function findIncompleteSamples(sources: TrainedModel["sources"], { columns, subject }: NewSamples): Set<number> {
  const confounds = sources.flatMap(({ summary }) => summary.settings.confounds.map((name) => columns[name]));
  return new Set(
    where(subject.values.length, (sample) => confounds.some(({ values }) => Number.isNaN(values[sample]))),
  );
}

async function validate(
  model: TrainedModel,
  loaded: NewSamples,
  target: Column,
  predicted: HeldOut[],
  { permutations, prevalence, progress }: ValidationOptions,
): Promise<Results> {
  const { subject, seed } = loaded;
  // A new sample's confounds, sites and blocks confine its permutations, as the training sample's did.
  const confining = listAdjustedColumns(model.sources.map(({ summary }) => summary));
  const confounds = Object.values(loaded.columns).filter(({ name }) => confining.includes(name));
  const columns = { ...loaded.design, subject, confounds };
  const validated = new Set<number>();
  const tested = [];
  for (const [k, own] of model.models.entries()) {
    const sourceNames = own.source === undefined ? (model.combine?.sources ?? []) : [own.source];
    const incomplete = findIncompleteSamples(
      loaded.imputesConfounds ? [] : model.sources.filter(({ name }) => sourceNames.includes(name)),
      loaded,
    );
    const heldOut = selectHeldOut(predicted[k], (entry) => {
      const { observed, sample } = predicted[k];
      return !Number.isNaN(observed[entry] + target.values[sample[entry]]) && !incomplete.has(sample[entry]);
    });
    if (!heldOut.sample.length) continue;
    for (const sample of heldOut.sample) validated.add(sample);
    const priorSettings = { assumedPriors: getSavedPriors(model, own), prevalence };
    const onBatch = async (doneCount: number): Promise<void> => {
      // The test runs on this thread, which must return to the event loop for an abort to arrive.
      await setImmediate();
      progress({
        stage: "Permutations",
        done: k * permutations + doneCount,
        total: model.models.length * permutations,
      });
    };
    const { result, ...design } = await validateExternally(own, heldOut, columns, priorSettings, {
      permutations,
      seed,
      onBatch,
    });
    tested.push({ name: own.name, ...design, result: { ...result, procedure: own.record && { final: own.record } } });
  }
  const labelled = subject.values.filter((_, sample) => validated.has(sample));
  const { scheme, dependence } = tested.at(0) ?? {};
  const names = tested.map(({ name }) => name);
  return {
    ...provenanceOf(loaded, seed),
    kind: "external",
    status: "complete",
    task: model.task,
    target: target.name,
    design: {
      samples: labelled.length,
      people: new Set(labelled).size,
      classes:
        target.levels &&
        Object.fromEntries(
          target.levels.map((level, k) => [
            level,
            target.values.filter((value, sample) => value === k && validated.has(sample)).length,
          ]),
        ),
      folds: 1,
      repeats: 1,
      sampling_unit: dependence && summariseSamplingUnit(dependence),
      permutation_scheme: scheme?.description ?? "no labels were shuffled",
      smallest_p: 1 / Math.min(1 + permutations, scheme?.labellingCount ?? 1),
    },
    sources: Object.fromEntries(model.sources.map(({ name, summary }) => [name, summary])),
    models: Object.fromEntries(
      withFamilywise(tested.map(({ result }) => result)).map((result, k) => [names[k], result]),
    ),
    combine: model.combine,
    trained_on: trainedOn(model),
  };
}

/** Samples that trained the model are left out. Where there are no others, their fit is labelled and not tested. */
export async function validateOnNew(
  model: TrainedModel,
  newSamples: NewSamples,
  target: Column,
  predicted: HeldOut[],
  { note, ...options }: ValidationOptions & { note: (text: string) => void },
): Promise<Results> {
  const loaded = { ...newSamples, notes: [...newSamples.notes] };
  const addNote = (text: string): void => {
    note(text);
    loaded.notes.push(text);
  };
  const incompleteCount = findIncompleteSamples(model.sources, loaded).size;
  if (incompleteCount && (loaded.imputesConfounds || !model.input)) {
    addNote(
      `A confound is missing in ${incompleteCount} of the samples. They are predicted at its training mean, which does not remove its effect${loaded.imputesConfounds ? "" : ", and are left out of the validation"}.`,
    );
  }
  const seen = findTrainingSamples(model, loaded);
  const count = seen.filter(Boolean).length;
  if (!count) return validate(model, loaded, target, predicted, options);
  const values = target.values.map((value, sample) => (seen[sample] ? Number.NaN : value));
  const hasNew = values.some(Number.isFinite);
  const text = hasNew
    ? `${count} of the samples are from the study that trained the model. They are predicted, but left out of the validation.`
    : "These samples are from the study that trained the model, so the figures are optimistic and have no p-value.";
  addNote(text);
  if (hasNew) return validate(model, loaded, { ...target, values }, predicted, options);
  return { ...(await validate(model, loaded, target, predicted, { ...options, permutations: 0 })), same_sample: true };
}
