import type { Features } from "../../numeric/features.ts";
import { rowOf } from "../../numeric/matrix.ts";
import { where } from "../../numeric/vector.ts";
import { adaptCombat, applyCombat, type CombatParameters, fitCombat } from "../combat.ts";
import type { HarmoniseSettings } from "../settings.ts";
import type { Space } from "../space.ts";
import { type Covariates, type Encoding, encode } from "./encoding.ts";
import { poolRareLevels } from "./rare-levels.ts";

export interface HarmoniseStep {
  kind: "harmonise";
  by: string;
  /** The names that go with the site numbers in `parameters`. */
  sites: string[];
  preserved: Encoding;
  parameters: CombatParameters;
  adapt: boolean;
  /** Set where a site of one or two subjects has an effect of its own. */
  has_rare_sites?: true;
}

/** `preserved` encodes the columns whose effects must not be mistaken for those of the sites. */
export function fitHarmonise(
  space: Space,
  rows: Int32Array,
  { by, new_site }: HarmoniseSettings,
  preserved: Encoding,
): HarmoniseStep {
  const column = space.covariates(by);
  const { targets, hasRareLevels } = poolRareLevels(column, rows);
  const site = Int32Array.from(column.values, (value) => targets.get(value) ?? value);
  const covariates = encode(preserved, space.covariates, space.rows);
  const fitted = fitCombat({ features: space.features(), rows, site, covariates });
  const pooled = [...targets].flatMap(([id, target]) =>
    fitted.sites.filter((effect) => effect.id === target).map((effect) => ({ ...effect, id })),
  );
  return {
    kind: "harmonise",
    by,
    sites: column.levels as string[],
    preserved,
    parameters: { ...fitted, sites: [...fitted.sites, ...pooled] },
    adapt: new_site === "adapt",
    ...(hasRareLevels && { has_rare_sites: true }),
  };
}

/** One missing value would otherwise spoil the priors of its site, and so every feature of that site. */
function fillMissingValues(features: Features, fill: Float64Array): Features {
  return {
    rows: features.rows,
    columns: features.columns,
    read(row, first, into) {
      features.read(row, first, into);
      for (let j = 0; j < into.length; j++) if (Number.isNaN(into[j])) into[j] = fill[first + j];
    },
  };
}

/** What harmonises one row in place. Sites are matched by name, since new data number theirs differently. */
export function harmonised(step: HarmoniseStep, features: Features, columns: Covariates): Features["read"] {
  const { values, levels } = columns(step.by);
  const numbers = (levels as string[]).map((name, at) =>
    step.sites.includes(name) ? step.sites.indexOf(name) : step.sites.length + at,
  );
  const site = Int32Array.from(values, (level) => numbers[level] ?? -1);
  const covariates = encode(step.preserved, columns, features.rows);
  const rows = where(features.rows, (row) => site[row] >= 0);
  const parameters = step.adapt
    ? adaptCombat(step.parameters, {
        features: fillMissingValues(features, step.parameters.intercept),
        rows,
        site,
        covariates,
      })
    : step.parameters;
  return (row, first, into) => applyCombat(parameters, site[row], rowOf(covariates, row), first, into);
}
