import type { ModelSettings, Task } from "../models/settings.ts";
import type { Column } from "../numeric/column.ts";
import type { Features } from "../numeric/features.ts";
import type { CombineSettings, ValidationSettings } from "../pipeline/settings.ts";
import type { Source } from "../pipeline/source.ts";

/** Samples that a `where` or `train_on` key picks. */
export interface Subset {
  /** In words, such as `group = control`. */
  description: string;
  /** The columns that decide it, with the level indices or numbers that each may have. */
  conditions: { column: string; values: number[] }[];
}

export interface Relation {
  column: string;
  where?: Subset;
  by?: string;
  /** `greater`: the second level, or a larger value, goes with higher predictions. */
  alternative: "two-sided" | "greater" | "less";
}

/** A checked study, with its data and every default filled in: all that the statistics need, and no file. */
export interface Plan<Store = Features> {
  task: Task;
  /** Never missing. Categorical for classification, where of two levels the second is the positive class. */
  target: Column;
  /** Who each sample comes from. Categorical, with the ids as its levels. */
  subject: Column;
  /**
   * Every other column that a setting names. Those that split or group the samples (`leave_out`, `permute_within`,
   * `harmonise.by`) are categorical and never missing; those of `report_by` and `relate.by` are categorical.
   */
  columns: Record<string, Column>;
  sources: Source<Store>[];
  /** The study's own `model`, which kernel combiners use. */
  model: ModelSettings;
  combine?: CombineSettings;
  validation: ValidationSettings;
  trainOn?: Subset;
  /** How many further samples were left out for a missing confound. */
  incompleteSampleCount?: number;
  reportBy: string[];
  relate: Relation[];
  /** The share of positives among the people that the model is meant for. */
  prevalence?: number;
  searchlight?: { radius: number };
  /** Exactly this many. Unstated: up to 1000, stopping early once chance is evident. */
  permutations?: number;
  seed: number;
}

export function columnOf({ target, subject, columns }: Plan<unknown>, name: string): Column {
  return name === target.name ? target : name === subject.name ? subject : columns[name];
}

export function isIn(plan: Plan<unknown>, { conditions }: Subset, sample: number): boolean {
  return conditions.every(({ column, values }) => values.includes(columnOf(plan, column).values[sample]));
}

/** The number of classes, or 0 for regression. */
export function classCount({ task, target }: Plan<unknown>): number {
  return task === "classification" ? (target.levels as string[]).length : 0;
}
