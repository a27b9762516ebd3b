/**
 * How a model knows the samples of its study again, without holding their data. A mark is a hash of something
 * that only a holder of the data can know: a varied row of features, or a table's checksum with an id in that table.
 * Marks match exact copies; `fingerprints/` recognises edited ones. Saved models depend on every detail here.
 */
import { type FeatureStore, openFeatures } from "../io/feature-store.ts";
import type { Column } from "../numeric/column.ts";
import { type Features, selectColumns, wholeRow } from "../numeric/features.ts";
import { indices } from "../numeric/vector.ts";
import type { TrainedModel, Training } from "../results/trained-model.ts";
import type { NewSamples } from "../study/new-samples.ts";
import { computeHash } from "./fingerprints/hash.ts";
import { matchIds } from "./fingerprints/ids.ts";
import { matchSources } from "./fingerprints/source.ts";

const MARKED_COLUMNS = 256;
/** A row with fewer different values could be guessed from its hash, or be someone else's too. */
const FEWEST_VALUES = 16;

interface Marked {
  subject: Column;
  tableRows: number[];
  tableChecksums: string[];
  sources: { features: FeatureStore; testRows: Int32Array }[];
}

function evenlySpaced(features: Features): Features {
  const count = Math.min(MARKED_COLUMNS, features.columns);
  return selectColumns(
    features,
    indices(count).map((j) => Math.floor((j * features.columns) / count)),
  );
}

interface SampleMarks {
  withId: number[];
  anonymous: number[];
}

/** For each sample. An id alone makes no mark, since most studies have a `sub-01`. */
function marksOf({ subject, tableRows, tableChecksums, sources }: Marked, unit: Training["unit"]): SampleMarks[] {
  const tables = [...new Set(tableChecksums)];
  const sampled = sources.map(({ features }) => evenlySpaced(openFeatures(features)));
  return tableRows.map((row, sample) => {
    const who = [subject.levels?.[subject.values[sample]], ...(unit === "sample" ? [row] : [])];
    const varied = sources
      .flatMap(({ testRows }, k) => (testRows[sample] < 0 ? [] : [wholeRow(sampled[k], testRows[sample])]))
      .filter((values) => new Set(values).size >= FEWEST_VALUES);
    const anonymous = varied.map(computeHash);
    return { anonymous, withId: [...tables, ...anonymous].map((key) => computeHash(JSON.stringify([key, ...who]))) };
  });
}

/** In ascending order, which tells nothing of whose they are. */
export function trainingMarks(study: Marked, unit: Training["unit"]): Float64Array {
  return Float64Array.from(
    new Set(marksOf(study, unit).flatMap(({ withId, anonymous }) => [...withId, ...anonymous])),
  ).sort();
}

/** For each sample, whether it is from the study that trained the model or, by `unit`, whether its person is. */
export function findTrainingSamples({ training, sources }: TrainedModel, samples: NewSamples): boolean[] {
  if (!training) return [];
  const known = new Set(training.marks);
  const hasKnownMark = (own: number[]): boolean => own.some((mark) => known.has(mark));
  const { isMatched, sharesIds } = matchSources(sources, samples);
  const marks = marksOf(samples, training.unit);
  const found = marks.map(
    ({ withId, anonymous }, sample) => isMatched[sample] || hasKnownMark([...withId, ...anonymous]),
  );
  if (training.unit === "sample") return found;
  const people = new Set(samples.subject.values.filter((_, sample) => found[sample]));
  // An id counts by itself only once data under the training ids show that both studies use one id scheme.
  const isSameScheme = sharesIds || marks.some(({ withId }) => hasKnownMark(withId));
  const hasTrainingId =
    isSameScheme && training.id_hashes ? matchIds(samples.subject.levels as string[], training.id_hashes) : [];
  return Array.from(samples.subject.values, (person) => people.has(person) || hasTrainingId[person] === true);
}
