import { mean } from "../numeric/vector.ts";
import type { GroupEvaluation, GroupModelResult, ModelResult, TestedEvaluation } from "../results/types.ts";
import { computeGroupInterval } from "../stats/group-interval.ts";
import type { MetricName } from "../stats/held-out.ts";
import { leadingMetric } from "../stats/metrics.ts";
import { computePermutationPValue } from "../stats/permutation.ts";
import { directionFor } from "./cross-validate.ts";
import { withFamilywise } from "./external.ts";

/** One model in the analysis of one value of `each`. */
export interface GroupMember<Result = ModelResult> {
  value: string;
  folder: string;
  model: Result;
}

/**
 * The members' mean score is tested against the means of their own independent permutations (Stelzer et al. 2013,
 * NeuroImage 65:69), so a small p says that at least some of them carry information.
 */
function averageMembers(members: GroupMember<TestedEvaluation>[], classCount: number): GroupEvaluation {
  const models = members.map(({ model }) => model);
  const names = (Object.keys(models[0].metrics) as MetricName[]).filter((name) =>
    models.every(({ metrics }) => name in metrics),
  );
  const computeMean = (name: MetricName): number => mean(models.map(({ metrics }) => metrics[name] as number));
  const nulls = models.map(({ permutations }) => permutations?.null_distribution ?? []);
  const means = nulls[0].map((_, k) => mean(nulls.map((scores) => scores[k])));
  return {
    metrics: Object.fromEntries(names.map((name) => [name, computeMean(name)])),
    intervals:
      models.length > 1 ? Object.fromEntries(names.map((name) => [name, computeGroupInterval(name, models)])) : {},
    p_value: means.length
      ? computePermutationPValue(computeMean(leadingMetric(classCount)), means, directionFor(classCount))
      : null,
    null_distribution: means,
    members: members.map(({ value, folder, model: { metrics, intervals, p_value } }) => ({
      value,
      folder,
      metrics,
      intervals,
      p_value,
    })),
  };
}

/** Averages over the members whose samples in this domain vary in the target or, if none do, over all that have any. */
function summariseDomain(members: GroupMember<TestedEvaluation | undefined>[], classCount: number): GroupEvaluation {
  const present = members.filter((member): member is GroupMember<TestedEvaluation> => member.model !== undefined);
  const varied = present.filter(({ model }) => (classCount ? "balanced_accuracy" : "r2") in model.metrics);
  const averaged = varied.length ? varied : present;
  const omitted = members.map(({ value }) => value).filter((value) => !averaged.some((own) => own.value === value));
  return { ...averageMembers(averaged, classCount), omitted: omitted.length ? omitted : undefined };
}

/** One model across the members of `each`. A member without transfer samples counts in the training domain only. */
export function summariseGroup(members: GroupMember[]): GroupModelResult {
  const { source, classes, optimistic } = members[0].model;
  const summarise = (select: (model: ModelResult) => TestedEvaluation | undefined): GroupEvaluation =>
    summariseDomain(
      members.map((member) => ({ ...member, model: select(member.model) })),
      classes?.length ?? 0,
    );
  const identity = { source, classes, optimistic };
  if (!members.some(({ model }) => model.evaluated_on)) return { ...identity, ...summarise((model) => model) };
  return {
    ...identity,
    evaluated_on: "transfer",
    ...summarise((model) => model.evaluated_on && model),
    training_domain: summarise((model) => model.training_domain ?? model),
  };
}

/** Min-p across the sources, in each domain. Within a member, permutation k is the same for every source. */
export function addGroupFamilywise(models: GroupModelResult[]): GroupModelResult[] {
  const correct = (select: (model: GroupModelResult) => GroupEvaluation | undefined): (number | undefined)[] =>
    withFamilywise(
      models.map((model): ModelResult => {
        const { metrics = {}, null_distribution = [] } = select(model) ?? {};
        const count = null_distribution.length;
        const permutations = count ? { count, stopped_early: false, null_distribution } : undefined;
        const { source, classes } = model;
        return { source, classes, samples: 0, metrics, intervals: {}, p_value: null, permutations };
      }),
    ).map(({ p_value_familywise }) => p_value_familywise);
  const [primary, training] = [correct((model) => model), correct((model) => model.training_domain)];
  return models.map((model, k) => ({
    ...model,
    p_value_familywise: primary[k],
    training_domain: model.training_domain && { ...model.training_domain, p_value_familywise: training[k] },
  }));
}
