import { addGroupFamilywise, type GroupMember, summariseGroup } from "../../inference/group.ts";
import { overlapMap } from "../../mapping/overlap.ts";
import { groupIndices } from "../../numeric/vector.ts";
import type { BrainMap, GroupFindings, GroupResults, Results } from "../../results/types.ts";
import { eachValues } from "../../study/each.ts";
import type { StudyFile } from "../../study/read.ts";
import type { LoadedStudy, LoadOptions } from "../../study/types.ts";
import type { Environment } from "../environment.ts";
import { inFolder, memberFolders, provenanceOfMembers, RUN_FILES } from "../members.ts";
import { prepareMembers } from "../prepare-members.ts";
import { writeReport, writeResults } from "../provenance.ts";
import { writeMaps } from "../write-maps.ts";
import { type DesignedStudy, runStudy } from "./study.ts";

export type Prepare = (each: string | undefined, options: LoadOptions) => Promise<DesignedStudy>;

/** The members share the training domain, but may have different levels to transfer to. */
function mergeDomains(members: Results[]): GroupResults["domains"] {
  const [first, ...others] = members.flatMap(({ design }) => design.domains ?? []);
  if (others.every(({ transfer }) => transfer === first.transfer)) return first;
  return { training: first.training, transfer: `anything other than ${first.training}` };
}

/** Runs the whole analysis for each value of the `each` column, and then the group's. A shard has no findings. */
export async function runEach(
  study: StudyFile,
  prepare: Prepare,
  environment: Environment,
): Promise<GroupFindings | undefined> {
  const { output } = environment;
  const values = await eachValues(study);
  const folders = memberFolders(values);
  for (const folder of folders) inFolder(output, folder).reserve(RUN_FILES);

  const members: Results[] = [];
  const selections: BrainMap[] = [];
  let first: Pick<LoadedStudy, "atlas" | "background"> | undefined;
  for await (const [index, member] of prepareMembers(values, environment.loadOptions, prepare)) {
    const { loaded } = member;
    for (const note of loaded.notes) environment.note(note);
    const inside = { ...environment, output: inFolder(output, folders[index]) };
    const outcome = await runStudy(member, inside, { value: values[index], index, count: values.length });
    if (!outcome) continue;
    await output.publishInterim();
    members.push(outcome.results);
    selections.push(...outcome.maps.filter(({ kind }) => kind === "selection"));
    first ??= { atlas: loaded.atlas, background: outcome.background };
  }
  if (!first) return undefined;

  const modelNames = [...new Set(members.flatMap(({ models }) => Object.keys(models)))];
  const membersWith = (name: string): GroupMember[] =>
    members.flatMap(({ models }, k) =>
      Object.hasOwn(models, name) ? [{ value: values[k], folder: folders[k], model: models[name] }] : [],
    );
  const groupModels = addGroupFamilywise(modelNames.map((name) => summariseGroup(membersWith(name))));
  const [{ task, target }] = members;
  const results: GroupResults = {
    ...provenanceOfMembers(members),
    kind: "each",
    task,
    target,
    each: study.value.each as string,
    domains: mergeDomains(members),
    models: Object.fromEntries(modelNames.map((name, k) => [name, groupModels[k]])),
  };
  const maps = Array.from(
    groupIndices(selections.length, (i) => selections[i].name),
    ([name, own]) =>
      overlapMap(
        own.map((i) => selections[i].volume),
        { name: `${name}_overlap`, model: selections[own[0]].model },
        first.atlas,
      ),
  );
  const findings = { results, maps, background: first.background };
  await Promise.all([writeResults(output, results), writeMaps(output, maps)]);
  if (output.folder === undefined) return findings;
  const { renderGroupReport } = await import("../../report/index.ts");
  await writeReport(output, await renderGroupReport(findings));
  return findings;
}
