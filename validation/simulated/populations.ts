/** Populations with a known effect, from which a study's people and many new ones can both be drawn. */
import type { Stream } from "../../src/numeric/random.ts";
import type { Study } from "../../src/study/study.ts";
import { features, isPatient, patternOf, people, studyOf, times } from "./data.ts";

/** A study with default settings, of `scale` times its usual number of people. */
export type Population = (random: Stream, scale: number) => Study;

/** Groups whose means lie `distance` noise SDs apart, spread over all the features. */
export const groups =
  (patients: number, controls: number, width: number, distance: number, settings?: Partial<Study>): Population =>
  (random, scale) => {
    const samples = people(scale * patients, scale * controls);
    const x = features(random, samples, width, (sample) => (distance / Math.sqrt(width)) * isPatient(sample));
    return studyOf(samples, x, settings);
  };

export const severity =
  (count: number, width: number, slope: number): Population =>
  (random, scale) => {
    const samples = people(0, scale * count, () => ({ y: random.normal() }));
    return studyOf(
      samples,
      features(random, samples, width, ({ y }) => (slope / Math.sqrt(width)) * Number(y)),
    );
  };

interface IrregularSettings {
  /** The target, from a subject's standard normal latent score. */
  drawTarget?: (latent: number, random: Stream) => number;
  /** Transforms each feature value. */
  transformFeature?: (value: number, random: Stream) => number;
  drawRowCount?: (random: Stream) => number;
  /** Makes the target two classes, with this fraction of patients. */
  prevalence?: number;
}

/** Eight features that follow a latent score or the class, with non-normal values or unequal row counts. */
export function createIrregularPopulation(
  subjectCount: number,
  effect: number,
  settings: IrregularSettings,
): Population {
  const { drawTarget = (latent) => latent, transformFeature = (value) => value, drawRowCount, prevalence } = settings;
  const featureCount = 8;
  return (random, scale) => {
    const patientCount = Math.round(scale * subjectCount * (prevalence ?? 0));
    const samples = people(patientCount, scale * subjectCount - patientCount).flatMap((subject) => {
      const latent = prevalence ? isPatient(subject) : random.normal();
      const sample = { ...subject, latent, y: prevalence ? subject.y : drawTarget(latent, random) };
      return times(drawRowCount?.(random) ?? 1, () => sample);
    });
    const getSubjectEffect = drawRowCount ? patternOf(random, "participant_id") : () => 0;
    const { matrix } = features(
      random,
      samples,
      featureCount,
      (sample, j) => getSubjectEffect(sample, j) + (effect / Math.sqrt(featureCount)) * Number(sample.latent),
    );
    return studyOf(samples, { matrix: matrix.map((row) => row.map((value) => transformFeature(value, random))) });
  };
}

export const repeatedRows =
  (count: number, width: number, distance: number): Population =>
  (random, scale) => {
    const samples = people((scale * count) / 2, (scale * count) / 2).flatMap((sample) => times(2, () => sample));
    const person = patternOf(random, "participant_id");
    const effect = distance / Math.sqrt(width);
    return studyOf(
      samples,
      features(random, samples, width, (sample, j) => person(sample, j) + effect * isPatient(sample)),
    );
  };

/** People under each of several conditions. A person's rows share a pattern, and so do those of one condition. */
export const conditions =
  (count: number, classes: number, rowsEach: number, width: number, distance: number): Population =>
  (random, scale) => {
    const levels = ["patient", "control", ...times(classes - 2, (k) => `other${k}`)];
    const samples = people(0, scale * count).flatMap((sample, i) =>
      levels.flatMap((y) => times(rowsEach, () => ({ ...sample, y, block: `${i} ${y}` }))),
    );
    const [person, block] = ["participant_id", "block"].map((column) => patternOf(random, column));
    const effect = distance * Math.sqrt(classes / (2 * width));
    // As in images, a few directions hold most of the noise. Each condition raises its own share of the features.
    const x = features(random, samples, width, (sample, j) => {
      const noise = (2 * person(sample, j) + 0.6 * block(sample, j)) * Math.sqrt(width / (5 * (j + 1)));
      return noise + effect * Number(levels[j % classes] === sample.y);
    });
    return studyOf(samples, x, { scale: "centre", validation: { folds: 5, repeats: 1 } });
  };
