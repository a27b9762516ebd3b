import { bytesHeld } from "../io/feature-store.ts";
import { sum } from "../numeric/vector.ts";
import { InputError, type Problem } from "../problems.ts";
import type { LoadedStudy, LoadOptions } from "../study/types.ts";

function bytesOf({ plan, atlas, background }: LoadedStudy): number {
  const volumes = [atlas?.volume, background].map((volume) => volume?.data.byteLength ?? 0);
  return sum([...plan.sources.map(({ features }) => bytesHeld(features)), ...volumes]);
}

/**
 * Prepares every value of `each` before it yields the first, so that a problem in the last does not surface hours
 * later. The first ones are kept while they fill at most half of the features' memory, and the rest are read again.
 */
export async function* prepareMembers<Member extends { loaded: LoadedStudy }>(
  values: string[],
  options: LoadOptions,
  prepare: (value: string, options: LoadOptions) => Promise<Member>,
): AsyncGenerator<[index: number, member: Member]> {
  const problems = new Map<string, Problem>();
  const kept: Member[] = [];
  let keptBytes = 0;
  for (const [k, value] of values.entries()) {
    try {
      const member = await prepare(value, { ...options, featureBytes: options.featureBytes - keptBytes });
      const bytes = bytesOf(member.loaded);
      const isSpilled = member.loaded.plan.sources.some(({ features }) => features.spilled);
      if (kept.length < k || isSpilled || 2 * (keptBytes + bytes) > options.featureBytes) continue;
      kept.push(member);
      keptBytes += bytes;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) {
        const key = JSON.stringify(problem);
        problems.set(key, problems.has(key) ? problem : { ...problem, message: `For "${value}": ${problem.message}` });
      }
    }
  }
  if (problems.size) throw new InputError([...problems.values()]);
  for (const [k, value] of values.entries()) yield [k, kept.shift() ?? (await prepare(value, options))];
}
