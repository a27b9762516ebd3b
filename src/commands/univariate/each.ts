import { join } from "node:path";
import { overlapMap } from "../../mapping/overlap.ts";
import type { NamedVolume } from "../../mapping/univariate/findings.ts";
import { groupIndices } from "../../numeric/vector.ts";
import type { UnivariateGroupResults, UnivariateResults } from "../../results/univariate.ts";
import { eachValues } from "../../study/each.ts";
import { loadStudy } from "../../study/load.ts";
import type { StudyFile } from "../../study/read.ts";
import type { LoadedStudy } from "../../study/types.ts";
import type { Environment } from "../environment.ts";
import { inFolder, memberFolders, provenanceOfMembers } from "../members.ts";
import { prepareMembers } from "../prepare-members.ts";
import { writeResults } from "../provenance.ts";
import { writeMaps } from "../write-maps.ts";
import { planContrasts, testStudy, UNIVARIATE_FILES } from "./study.ts";

/** One analysis for each value, in a folder of its own, and the overlap of their significant clusters. */
export async function testEach(
  file: StudyFile,
  each: string,
  environment: Environment,
): Promise<UnivariateGroupResults> {
  const { output } = environment;
  const values = await eachValues(file);
  const folders = memberFolders(values);
  for (const folder of folders) inFolder(output, folder).reserve(UNIVARIATE_FILES);
  const members: UnivariateResults[] = [];
  const found: NamedVolume[] = [];
  let atlas: LoadedStudy["atlas"];
  const planned = prepareMembers(values, environment.loadOptions, async (value, loadOptions) => {
    const loaded = await loadStudy(file, loadOptions, { univariate: true, each: value });
    const { compare_with: run } = loaded.univariate;
    return planContrasts(loaded, run && join(run, folders[values.indexOf(value)]));
  });
  for await (const [k, member] of planned) {
    const { results, significant } = await testStudy(member, { ...environment, output: inFolder(output, folders[k]) });
    await output.publishInterim();
    members.push(results);
    found.push(...significant);
    atlas = member.loaded.atlas;
  }
  const maps = Array.from(
    groupIndices(found.length, (i) => found[i].name),
    ([name, own]) => {
      const volumes = own.map((i) => ({ ...found[i].volume, data: found[i].volume.data.map((t) => Number(t !== 0)) }));
      return overlapMap(volumes, { name: `${name}_overlap`, model: found[own[0]].model }, atlas);
    },
  );
  const results: UnivariateGroupResults = {
    kind: "univariate-each",
    each,
    members: members.map(({ contrasts }, k) => ({ value: values[k], folder: folders[k], contrasts })),
    ...provenanceOfMembers(members),
  };
  await Promise.all([writeResults(output, results), writeMaps(output, maps)]);
  return results;
}
