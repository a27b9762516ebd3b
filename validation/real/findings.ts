import type { ModelResult } from "../../src/index.ts";
import type { Study } from "../../src/study/study.ts";
import { analyse, checksOf, fixed, type Section } from "../section.ts";
import { abideAge, anxietyCombined, autismBySite, COMBINERS, schizophrenia, woo } from "./studies.ts";

const studies: Record<string, () => Study> = {
  "Woo, heat or warmth, SVM with C = 1, leaving out a person": () => ({
    ...woo(),
    model: { type: "svm", C: 1 },
    validation: { leave_out: "participant_id" },
  }),
  "Woo, heat or warmth, default": () => ({ ...woo(), permutations: 199 }),
  ...Object.fromEntries(COMBINERS.map((method) => [`Anxiety, \`${method}\``, () => anxietyCombined(method)])),
  "UCLA, schizophrenia": () => ({
    ...schizophrenia(),
    combine: { method: "logistic", sources: ["cognition", "traits"] },
    permutations: 99,
  }),
  "ABIDE, age": abideAge,
  "ABIDE, autism, leaving out a site": autismBySite,
  "ABIDE, the same with ComBat": () => ({ ...autismBySite(), harmonise: "site" }),
  "ABIDE, the same with `new_site: adapt`": () => ({ ...autismBySite(), harmonise: { by: "site", new_site: "adapt" } }),
};

const withInterval = (value: number | undefined, [lower, upper]: number[] = []): string =>
  `${fixed(value)} (${fixed(lower, 2)} to ${fixed(upper, 2)})`;

function remarksOn({ metrics, p_value, p_value_familywise, combination, by }: ModelResult): string {
  const sites = Object.values(by?.site ?? {}).map((site) => site.metrics.balanced_accuracy as number);
  return [
    metrics.auc === undefined ? `MAE ${fixed(metrics.mae, 2)}` : `AUC ${fixed(metrics.auc, 2)}`,
    p_value && `p = ${p_value}`,
    p_value_familywise && `family-wise p = ${p_value_familywise}`,
    combination && `gain ${withInterval(combination.gain.difference, combination.gain.interval)}`,
    sites.length && `${sites.length} sites from ${fixed(Math.min(...sites), 2)} to ${fixed(Math.max(...sites), 2)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export const findings: Section = {
  header: ["Study", "Model", "Balanced accuracy, or r (95% interval)", "Also"],
  checks: checksOf(studies, async (name, study, { seed }) => {
    const { models, task } = await analyse({ ...study(), seed });
    const metric = task === "regression" ? "r" : "balanced_accuracy";
    // The anxiety sources alone stand in the comparison with scikit-learn.
    return Object.entries(models)
      .filter(([, { source }]) => !(source && name.startsWith("Anxiety")))
      .map(([own, model]) => ({
        cells: [name, own, withInterval(model.metrics[metric], model.intervals[metric]), remarksOn(model)],
      }));
  }),
};
