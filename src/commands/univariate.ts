import type { UnivariateGroupResults, UnivariateResults } from "../results/univariate.ts";
import { loadStudy } from "../study/load.ts";
import { readStudy } from "../study/read.ts";
import type { Study } from "../study/study.ts";
import { type CommandOptions, defaultOut, withEnvironment } from "./environment.ts";
import { testEach } from "./univariate/each.ts";
import { planContrasts, testStudy, UNIVARIATE_FILES } from "./univariate/study.ts";

/** Voxel-wise group statistics with family-wise correction. By default it writes to `univariate`, beside a study file. */
export function univariate(
  study: string | Study,
  options: Omit<CommandOptions, "shard"> = {},
): Promise<UnivariateResults | UnivariateGroupResults> {
  const out = options.out ?? defaultOut(study, "univariate");
  return withEnvironment({ ...options, out, shard: undefined, command: "univariate" }, async (environment) => {
    environment.output.reserve(UNIVARIATE_FILES);
    const file = await readStudy(study);
    if (file.value.each !== undefined) return testEach(file, file.value.each, environment);
    const loaded = await loadStudy(file, environment.loadOptions, { univariate: true });
    return (await testStudy(await planContrasts(loaded, loaded.univariate.compare_with), environment)).results;
  });
}
