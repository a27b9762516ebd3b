type Label = string | number;

/** The contents of a `glm` file, whose keys docs/fmri.md describes. Paths are relative to the working folder. */
export interface GlmSpec {
  samples?: string;
  subject?: string;
  bold?: string;
  events?: string;
  confounds?: string;
  bids?: {
    root: string;
    derivatives?: string;
    task?: Label;
    space?: Label;
    res?: Label;
    cohort?: Label;
    rec?: Label;
    echo?: Label;
    acq?: Label;
    exclude?: string | string[];
  };
  mask?: string;
  tr?: number;
  ignore_header_tr?: boolean;
  slice_time_ref?: number;
  smooth?: number;
  high_pass?: number | false;
  noise?: "arp" | "ar1" | "ols";
  units?: "percent" | "raw";
  condition_column?: string;
  time_unit?: TimeUnit | { onset?: TimeUnit; duration: TimeUnit };
  modulation_column?: string | false;
  duplicate_events?: "drop" | "sum";
  baseline?: Label | Label[];
  contrasts?: Record<string, Label>;
  estimate?: "condition" | "trial" | "block-mean";
  trial_model?: "separate" | "together";
  block_delay?: number;
  z_normalise?: boolean;
  confound_columns?: string | string[];
  motion_order?: "spm" | "fsl" | "afni" | "hcp";
  rotation_unit?: "radians" | "degrees";
  empty_volumes?: "refuse" | "censor";
  repair_volumes?: boolean;
  min_trials?: number;
  max_mean_fd?: number;
}

export type TimeUnit = "seconds" | "milliseconds" | "minutes" | "scans";
