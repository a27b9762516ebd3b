/** What a fit did, as results.json and the model file store it. The methods paragraph prints this and derives nothing. */

/**
 * What chose the penalty or hyperparameters: the marginal likelihood of the rows with or without a prior, that of the
 * cluster means, or grouped inner folds.
 */
export const PENALTY_METHODS = ["evidence", "evidence-without-prior", "cluster-evidence", "inner-folds"] as const;

export type PenaltyMethod = (typeof PENALTY_METHODS)[number];

/** A step that did not happen is absent. A combined model's record has its own steps, and not those of its sources. */
export interface FitRecord {
  penalty?: PenaltyMethod;
  /** Limits were applied to the feature values. */
  capped?: true;
  /** Rare levels of a confound, a site or a preserved column shared an effect. */
  levels_pooled?: true;
  /** Inner folds chose among listed values, or the number of features. */
  tuned?: true;
  /** People had unequal numbers of training rows, and were given equal total weight. */
  subjects_weighted?: true;
  /** Classes of unequal size were given equal total weight. */
  classes_weighted?: true;
  /** The decision boundary came from inner held-out scores. */
  threshold_moved?: true;
  /** The probabilities came from inner held-out scores. */
  recalibrated?: true;
  /** A combiner converted the scores of sources without probabilities. */
  sources_calibrated?: true;
}

/** The records of one model's fits. */
export interface Procedure {
  /** The distinct records of the outer folds under the real labels, each with its number of folds. */
  folds?: (FitRecord & { count: number })[];
  final?: FitRecord;
}

export function createFitRecord(steps: { [Key in keyof FitRecord]: FitRecord[Key] | false }): FitRecord {
  return Object.fromEntries(Object.entries(steps).filter(([, value]) => value));
}

export function countFitRecords(records: FitRecord[]): NonNullable<Procedure["folds"]> {
  const groups = Map.groupBy(records, (record) => JSON.stringify(record));
  return Array.from(groups.values(), (group) => ({ ...group[0], count: group.length }));
}
