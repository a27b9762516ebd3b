/** Under `train_on`, the samples of the kind that trains (the training domain) and the others (the transfer domain). */
import type { Column } from "../numeric/column.ts";
import { pick } from "../numeric/vector.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { selectHeldOut } from "../stats/metrics.ts";
import { isConstantIn } from "./partitions.ts";
import { columnOf, isIn, type Plan, type Subset } from "./plan.ts";

/** A transfer domain of more levels than this is described as the complement of the training domain. */
const MAX_LISTED_LEVELS = 4;

export interface Domains {
  /** For each sample, 1 in the transfer domain and 0 in the training domain. */
  isTransfer: Float64Array;
  descriptions: { training: string; transfer: string };
}

const describeCondition = ({ name, levels }: Column, values: number[]): string =>
  `${name} = ${values.map((value) => levels?.[value] ?? value).join(" or ")}`;

function describeDomains(
  plan: Plan<unknown>,
  conditions: Subset["conditions"],
  transferSamples: number[],
): Domains["descriptions"] {
  const training = conditions.map(({ column, values }) => describeCondition(columnOf(plan, column), values)).join(", ");
  const column = columnOf(plan, conditions[0].column);
  const values = [...new Set(pick(column.values, transferSamples))].sort((a, b) => a - b);
  const isListable = conditions.length === 1 && values.length <= MAX_LISTED_LEVELS && !values.includes(Number.NaN);
  return { training, transfer: isListable ? describeCondition(column, values) : `anything other than ${training}` };
}

/**
 * Undefined where nothing is transferred. A condition on the target, as for a one-class model, defines no domain:
 * the two sides would be the classes, which only a metric over both can compare.
 */
export function findDomains(plan: Plan<unknown>): Domains | undefined {
  const { target, trainOn } = plan;
  const conditions = trainOn?.conditions.filter(({ column }) => column !== target.name) ?? [];
  if (!conditions.length) return undefined;
  const isTransfer = target.values.map((_, sample) => Number(!isIn(plan, { description: "", conditions }, sample)));
  const sides = [0, 1].map((side) => [...isTransfer.keys()].filter((sample) => isTransfer[sample] === side));
  if (!sides[1].length || sides.every((samples) => isConstantIn(target, samples))) return undefined;
  return { isTransfer, descriptions: describeDomains(plan, conditions, sides[1]) };
}

/** The transfer entries, then those of the training domain. Without `domains`, all entries as one part. */
export function splitByDomain(heldOut: HeldOut, domains?: Domains): HeldOut[] {
  if (!domains) return [heldOut];
  return [1, 0].map((side) => selectHeldOut(heldOut, (entry) => domains.isTransfer[heldOut.sample[entry]] === side));
}

/** The entries that a model's top-level results describe. */
export const selectPrimaryEntries = (heldOut: HeldOut, domains?: Domains): HeldOut =>
  splitByDomain(heldOut, domains)[0];

/** `score` of each model in each domain, indexed by domain in the order of `splitByDomain`, then by model. */
export function scoreByDomain(
  models: HeldOut[],
  domains: Domains | undefined,
  score: (heldOut: HeldOut) => number,
): number[][] {
  const parts = models.map((heldOut) => splitByDomain(heldOut, domains));
  return parts[0].map((_, domain) => parts.map((modelParts) => score(modelParts[domain])));
}
