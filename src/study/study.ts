/** A study as it is written: in a file, or as an object for the library. The keys are in docs/study-file.md. */
import type { Volume } from "../image/types.ts";
import type { Relation } from "../inference/plan.ts";
import type { ModelSettings, ModelType, Task } from "../models/settings.ts";
import type {
  CombineMethod,
  ConfoundModel,
  Scale,
  SelectMethod,
  SelectSettings,
  TuneMetric,
} from "../pipeline/settings.ts";
import type { UnivariateSettings } from "../results/univariate.ts";
import type { Allowance } from "./schema/allowances.ts";

type OneOrList<Value> = Value | Value[];

export type Level = string | number | boolean;

/** For each column, the values that a row may have. */
export type Where = Record<string, OneOrList<Level>>;

/** The path of a table, or one object for each row. */
export type TableInput = string | Record<string, Level | null | undefined>[];

/** A mark for a missing value in any column, or the marks of particular columns. */
export type MissingValue = string | number | Record<string, OneOrList<string | number>>;

/** The keys that may stand in the study, or inside one source. */
export interface StudyPipeline {
  confounds?: OneOrList<string>;
  confound_model?: ConfoundModel;
  harmonise?: false | string | { by: string; preserve?: OneOrList<string>; new_site?: "pooled" | "adapt" };
  cap?: number | "auto" | false;
  scale?: Scale | "center";
  select?: OneOrList<SelectMethod | SelectSettings>;
  model?: ModelType | Partial<ModelSettings>;
}

export interface StudySource extends StudyPipeline {
  images?: OneOrList<string>;
  /** One volume for each row of the samples table. */
  volumes?: Volume[];
  mask?: string | Volume;
  smooth?: number;
  resample?: boolean | "first" | "mask" | number;
  missing?: "error" | "skip";
  table?: TableInput;
  /** One row of numbers for each row of the samples table; NaN is missing. `columns` names its columns. */
  matrix?: ArrayLike<number>[];
  columns?: OneOrList<string>;
  exclude?: OneOrList<string>;
  samples?: TableInput;
  sheet?: string;
  subject?: string;
  where?: Where;
  test_on?: "mean";
}

export interface StudySplitting {
  leave_out?: string;
  folds?: number;
  repeats?: number;
}

export interface Study extends StudyPipeline {
  $schema?: string;
  title?: string;
  samples: TableInput;
  sheet?: string;
  subject?: string;
  where?: Where;
  exclude_subjects?: OneOrList<string>;
  /** Required, except by `predict` and by a one-sample `univariate` test. */
  target?: string;
  task?: Task;
  positive?: Level;
  categorical?: OneOrList<string>;
  continuous?: OneOrList<string>;
  missing_confounds?: "drop" | "impute";
  missing_values?: OneOrList<MissingValue>;
  decimal_mark?: "point" | "comma";
  allow?: OneOrList<Allowance>;
  sources: Record<string, StudySource>;
  combine?:
    | CombineMethod
    | {
        method: CombineMethod;
        sources?: OneOrList<string>;
        columns?: OneOrList<string>;
        protocol?: "nested" | "published";
      };
  validation?: StudySplitting & {
    inner?: StudySplitting;
    tune_on?: OneOrList<TuneMetric>;
    permute_within?: string;
    group_by?: OneOrList<string> | false;
    block_by?: string | false;
  };
  train_on?: Where;
  each?: string;
  report_by?: OneOrList<string>;
  relate?: OneOrList<string | { column: string; where?: Where; by?: string; alternative?: Relation["alternative"] }>;
  prevalence?: number;
  atlas?: string | { image: string; labels?: string };
  background?: string;
  searchlight?: { radius: number };
  univariate?: Partial<UnivariateSettings>;
  permutations?: number;
  seed?: number;
}
