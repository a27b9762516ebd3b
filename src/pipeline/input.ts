import type { Layout } from "../image/types.ts";
import type { Features } from "../numeric/features.ts";
import { lazy } from "../numeric/lazy.ts";
import type { Lease } from "../numeric/scratch.ts";
import { pick, pickIndices, where } from "../numeric/vector.ts";
import { prefersUncapped } from "./cap-choice.ts";
import { findRowDependence, type Grouping, type RowDependence } from "./dependent-rows.ts";
import { outputsFor, type Training } from "./estimator.ts";
import { pickScores, type Scores } from "./scores.ts";
import { listCovariateNames, type PipelineSettings } from "./settings.ts";
import type { Source } from "./source.ts";
import { HELD_VALUES, type Space, spaceOfSource } from "./space.ts";
import type { Covariates } from "./steps/encoding.ts";
import { prepare } from "./steps/prepare.ts";
import { type Covariate, isDiscrete, poolRareLevels } from "./steps/rare-levels.ts";
import { LinearView } from "./view.ts";

/** What a model learns from: one source, or several joined. It turns samples into rows of a space. */
export interface Input {
  name: string;
  width: number;
  layout?: Layout;
  /** The features before any step. */
  original?: Features;
  /** The space of a view that needs no step, and whether selectors may keep copies of it. */
  shared?: { space: Space; lease(): Lease | undefined };
  /** Present if some cluster has several training rows. */
  dependence?: RowDependence;
  /** The training rows, after every step before feature selection. */
  view(training: Training): LinearView;
  /** Whether a `cap: auto` is dropped for this training set. Present only where `view` thus depends on the labels. */
  dropsCap?(training: Training): boolean;
  /** Whether the adjustment pools rare levels of a confound, a site or a preserved column for this training set. */
  poolsLevels?(training: Training): boolean;
  /** Whether the source has a cap. */
  hasCap?: boolean;
  /** One for each training row. */
  labels(training: Training): Float64Array;
  /** Scores samples through their rows. A sample without one gets NaN. */
  score(samples: Int32Array, ofRows: (rows: Int32Array) => Scores): Scores;
}

/** Bytes that one thread may still spend on label-free work that later permutations reuse. It changes no result. */
export interface Allowance {
  bytes: number;
  /** How much has gone to copies in scratch memory. */
  leased?: number;
}

/** Scratch memory ends at 4 GiB, and the fits need their share. */
const MOST_LEASED_BYTES = 2 ** 30;

/** Selectors are quicker on two copies of the features, one by rows and one by columns. */
function leaseFor({ rows, width }: Space, allowance: Allowance): Lease | undefined {
  const { bytes, leased = 0 } = allowance;
  const needed = 8 * (rows + 4) * width;
  if (needed > Math.min(bytes, MOST_LEASED_BYTES - leased)) return undefined;
  return Object.assign(allowance, { bytes: bytes - needed, leased: leased + needed });
}

/** Keeps the views of training sets that come back, while the allowance lasts. */
export function keepingViews(allowance: Allowance, make: Input["view"], base?: Space): Input["view"] {
  const kept = new Map<Int32Array, LinearView>();
  return (training) => {
    const found = training.lasting && kept.get(training.samples);
    if (found) return found;
    const view = make(training);
    const { space, size, width } = view;
    const ownSpace =
      space === base ? 0 : 8 * space.rows ** 2 + 12 * Math.min(HELD_VALUES, space.rows * width) + 32 * width;
    const bytes = 16 * size ** 2 + ownSpace;
    if (training.lasting && bytes <= allowance.bytes) {
      allowance.bytes -= bytes;
      kept.set(training.samples, view);
    }
    return view;
  };
}

/** Chooses between two label-free views, once for each training set. */
function createCapChoice(
  getCapped: Input["view"],
  getUncapped: Input["view"],
  decide: (training: Training, capped: LinearView, getUncapped: () => LinearView) => boolean,
): Pick<Input, "view" | "dropsCap"> {
  const decisions = new WeakMap<Training, boolean>();
  // The decision's factorisations serve the fit that follows it. Older views are released, as they hold the features.
  let latest: { training: Training; view: LinearView } | undefined;
  const dropsCap = (training: Training): boolean =>
    decisions.getOrInsertComputed(training, () => {
      const [capped, uncapped] = [getCapped(training), lazy(() => getUncapped(training))];
      const isDropped = decide(training, capped, uncapped);
      latest = { training, view: isDropped ? uncapped() : capped };
      return isDropped;
    });
  function getView(training: Training): LinearView {
    const create = dropsCap(training) ? getUncapped : getCapped;
    return latest?.training === training ? latest.view : create(training);
  }
  return { view: getView, dropsCap };
}

function covariatesOfRows(
  { features, trainingRows, testRows }: Source,
  ofSamples: Covariates,
  grouping?: Grouping,
): Covariates {
  function spreadOverRows(bySample: Float64Array): Float64Array {
    const values = new Float64Array(features.rows).fill(Number.NaN);
    for (const [sample, rows] of trainingRows.entries()) {
      for (const row of [...rows, testRows[sample]]) if (row >= 0) values[row] = bySample[sample];
    }
    return values;
  }
  const getSubjects = lazy(() => grouping && spreadOverRows(grouping.subject));
  const made = new Map<string, Covariate>();
  return (name) =>
    made.getOrInsertComputed(name, () => {
      const column = ofSamples(name);
      return { ...column, values: spreadOverRows(column.values), subjects: getSubjects() };
    });
}

export function inputOfSource(
  source: Source,
  covariates: Covariates,
  classes: number,
  allowance: Allowance,
  grouping?: Grouping,
): Input {
  const { name, layout, trainingRows, testRows, settings, hasMissingValues } = source;
  const base = spaceOfSource(source, covariatesOfRows(source, covariates, grouping));
  const rowsAreSamples = trainingRows.every((rows, i) => rows.length === 1 && rows[0] === i && testRows[i] === i);
  const dependence = grouping && findRowDependence(grouping, trainingRows, base.rows);
  const getRows = (samples: Int32Array): Int32Array =>
    rowsAreSamples ? samples : new Int32Array([...samples].flatMap((sample) => trainingRows[sample]));
  const poolsLevels: Input["poolsLevels"] = ({ samples }) =>
    listCovariateNames(settings).some((columnName) => {
      const [column, rows] = [base.covariates(columnName), getRows(samples)];
      return isDiscrete(column, rows) && poolRareLevels(column, rows).targets.size > 0;
    });
  const createViews = (cap: PipelineSettings["cap"]): Input["view"] =>
    keepingViews(
      allowance,
      ({ samples }) => {
        const rows = getRows(samples);
        return new LinearView(prepare(base, rows, { ...settings, cap }, hasMissingValues), rows);
      },
      base,
    );
  const getLabels: Input["labels"] = ({ samples, labels }) =>
    rowsAreSamples
      ? labels
      : pick(
          labels,
          [...samples].flatMap((sample, i) => trainingRows[sample].map(() => i)),
        );
  const input = {
    name,
    layout,
    original: source.features,
    shared: { space: base, lease: lazy(() => (settings.select.length ? leaseFor(base, allowance) : undefined)) },
    width: base.width,
    dependence,
    hasCap: settings.cap !== undefined,
    poolsLevels,
    labels: getLabels,
    ...(settings.cap === "auto"
      ? createCapChoice(createViews("auto"), createViews(undefined), (training, capped, getUncapped) =>
          prefersUncapped({ capped, getUncapped, dependence }, getLabels(training), classes),
        )
      : { view: createViews(settings.cap) }),
  };
  if (rowsAreSamples) return { ...input, score: (samples, ofRows) => ofRows(samples) };

  // The same samples must give the same array of rows, by which views know what they have computed.
  const mapped = new WeakMap<Int32Array, { rows: Int32Array; positions: Int32Array }>();
  function map(samples: Int32Array): { rows: Int32Array; positions: Int32Array } {
    const present = where(samples.length, (i) => testRows[samples[i]] >= 0);
    const positions = new Int32Array(samples.length).fill(-1);
    for (const [at, i] of present.entries()) positions[i] = at;
    return { rows: pickIndices(testRows, pickIndices(samples, present)), positions };
  }
  return {
    ...input,
    score(samples, ofRows) {
      const mapping = mapped.getOrInsertComputed(samples, map);
      return pickScores(ofRows(mapping.rows), mapping.positions, outputsFor(classes));
    },
  };
}
