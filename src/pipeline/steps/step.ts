import { type Features, selectColumns, wholeRow } from "../../numeric/features.ts";
import type { Covariates, Encoding } from "./encoding.ts";
import { encode } from "./encoding.ts";
import { type HarmoniseStep, harmonised } from "./harmonise.ts";
import { createImputer, type ImputeStep } from "./impute.ts";
import { type CapStep, capping, type ScaleStep, scaling } from "./scale.ts";

/** A fitted transformation of features, as plain data. Cross-validation and saved models apply it alike. */
export type Step =
  | ImputeStep
  | HarmoniseStep
  | { kind: "regress"; encoding: Encoding; coefficients: Float32Array[] }
  | CapStep
  | ScaleStep
  | { kind: "select"; columns: Int32Array }
  | { kind: "average"; groups: Int32Array[] };

type Apply<Kind> = (step: Extract<Step, { kind: Kind }>, features: Features, covariates: Covariates) => Features;

/** Features that are changed in place as they are read. */
function changed(features: Features, change: Features["read"]): Features {
  return {
    rows: features.rows,
    columns: features.columns,
    read(row, first, into) {
      features.read(row, first, into);
      change(row, first, into);
    },
  };
}

const appliers: { [Kind in Step["kind"]]: Apply<Kind> } = {
  impute: (step, features, covariates) => changed(features, createImputer(step, features.rows, covariates)),
  harmonise: (step, features, covariates) => changed(features, harmonised(step, features, covariates)),
  regress({ encoding, coefficients }, features, covariates) {
    const { data, columns } = encode(encoding, covariates, features.rows);
    return changed(features, (row, first, into) => {
      for (let k = 0; k < columns; k++) {
        const amount = data[row * columns + k];
        const effect = coefficients[k];
        for (let j = 0; j < into.length; j++) into[j] -= amount * effect[first + j];
      }
    });
  },
  cap: ({ lowest, highest }, features) => changed(features, capping(lowest, highest)),
  scale: ({ centre, factors }, features) => changed(features, scaling(centre, factors)),
  select: ({ columns }, features) => selectColumns(features, columns),
  average: ({ groups }, features) => ({
    rows: features.rows,
    columns: groups.length,
    read(row, first, into) {
      const values = wholeRow(features, row);
      for (let j = 0; j < into.length; j++) {
        const group = groups[first + j];
        let total = 0;
        for (let i = 0; i < group.length; i++) total += values[group[i]];
        into[j] = total / group.length;
      }
    },
  }),
};

export function applyStep(step: Step, features: Features, covariates: Covariates): Features {
  return (appliers[step.kind] as Apply<Step["kind"]>)(step, features, covariates);
}
