import { InputError } from "../problems.ts";

interface Population {
  mean: number;
  sd: number;
}

export interface ResponseScale {
  /** The scale's test–retest reliability, from 0 up to but not 1. */
  reliability: number;
  /** Patients before treatment. */
  clinical: Population;
  /** Healthy people. Without them, the cut-off lies 2 standard deviations from the patients' mean. */
  healthy?: Population;
  /** The direction of health. Unstated: towards the healthy mean, or else `lower`. */
  better?: "lower" | "higher";
}

export interface ResponderStatus {
  status: "recovered" | "improved" | "unchanged" | "deteriorated";
  /** Whether the change is both reliable and clinically significant: `recovered`. */
  responder: boolean;
  /** The change in standard errors of a difference, positive towards health. Beyond ±1.96 it is reliable. */
  reliableChange: number;
  cutoff: number;
}

/** Reliable and clinically significant change (Jacobson & Truax 1991), by their cut-off c, or a without healthy norms. */
export function responderStatus(before: number, after: number, scale: ResponseScale): ResponderStatus {
  const { reliability, clinical, healthy } = scale;
  const towardsHealthy = healthy && healthy.mean > clinical.mean ? "higher" : "lower";
  const { better = towardsHealthy } = scale;
  const isPopulation = ({ mean, sd }: Population): boolean => Number.isFinite(mean) && Number.isFinite(sd) && sd > 0;
  const problems = (
    [
      [Number.isFinite(before) && Number.isFinite(after), "both scores must be numbers"],
      [reliability >= 0 && reliability < 1, "reliability must be at least 0 and below 1"],
      [isPopulation(clinical) && isPopulation(healthy ?? clinical), "each population needs a mean and an sd above 0"],
      [better === "lower" || better === "higher", "better must be lower or higher"],
      [
        !healthy || (better === towardsHealthy && healthy.mean !== clinical.mean),
        `the healthy mean must be ${better} than the clinical one`,
      ],
    ] as const
  ).flatMap(([holds, message]) => (holds ? [] : [{ code: "response-scale", message }]));
  if (problems.length > 0) throw new InputError(problems);

  const sign = better === "higher" ? 1 : -1;
  const reliableChange = (sign * (after - before)) / (clinical.sd * Math.sqrt(2 * (1 - reliability)));
  const cutoff = healthy
    ? (healthy.sd * clinical.mean + clinical.sd * healthy.mean) / (healthy.sd + clinical.sd)
    : clinical.mean + 2 * sign * clinical.sd;
  const responder = reliableChange > 1.96 && sign * (before - cutoff) <= 0 && sign * (after - cutoff) > 0;
  const change = reliableChange > 1.96 ? "improved" : reliableChange < -1.96 ? "deteriorated" : "unchanged";
  return { status: responder ? "recovered" : change, responder, reliableChange, cutoff };
}
