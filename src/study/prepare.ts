import type { Plan } from "../inference/plan.ts";
import { didYouMean } from "../io/suggest.ts";
import type { Column } from "../numeric/column.ts";
import { auditPeople, getPeople, type People } from "./audit/people.ts";
import { asList } from "./document/fields.ts";
import { eachColumn, usableRows } from "./each.ts";
import type { Inputs } from "./inputs.ts";
import { readFamilyColumns } from "./samples/families.ts";
import { subjectColumn } from "./samples/ids.ts";
import { checkLevels } from "./samples/level-checks.ts";
import { listColumnMarks } from "./samples/missing-marks.ts";
import { readNamedColumns } from "./samples/roles.ts";
import type { Rows } from "./samples/rows.ts";
import { subjectName } from "./samples/samples.ts";
import { checkVariation, inferOutcome, targetColumn } from "./samples/target.ts";
import { rowsWhere, subsetOf } from "./samples/where.ts";
import { resolveModel, resolveValidation, type Sample, stated } from "./settings/defaults.ts";
import { refuseTooManySamples, sampleLimit } from "./settings/limits.ts";
import { checkModels } from "./settings/model-rules.ts";
import { combineOf, relationsOf } from "./settings/shorthands.ts";
import { checkTuning } from "./settings/tuning-rules.ts";
import { type PreparedSource, prepareSource } from "./sources/prepare.ts";

export interface Part {
  /** One of `eachValues`: only its rows are loaded. */
  each?: string;
  /** For voxel-wise statistics, whose one-sample test needs no target. */
  univariate?: boolean;
}

export interface PreparedStudy {
  rows: Rows;
  sample: Sample;
  people: People;
  plan: Omit<Plan, "sources">;
  columns: Map<string, Column>;
  sources: (PreparedSource | undefined)[];
}

/** The most people and samples in any one analysis, so that every value of `each` gets the same defaults. */
function largestAnalysis(people: Column, each: Column | undefined): Pick<Sample, "people" | "samples"> {
  const groups = (each?.levels ?? [""]).map((): number[] => []);
  for (const [row, person] of people.values.entries()) groups[each?.values[row] ?? 0]?.push(person);
  return {
    people: groups.reduce((most, group) => Math.max(most, new Set(group).size), 0),
    samples: groups.reduce((most, group) => Math.max(most, group.length), 0),
  };
}

function checkColumnsExist(inputs: Inputs): void {
  const known = new Set(inputs.headers.flat());
  const named = [
    ...asList(inputs.study.categorical).map((name) => ["categorical", name]),
    ...listColumnMarks(inputs.study).map(([name]) => ["missing_values", name]),
  ];
  for (const [key, name] of named.filter(([, name]) => !known.has(name)))
    inputs.refuse([key], "unknown-column", `No table has a column "${name}".`, didYouMean(name, known));
}

/** Reads the tables, and checks all that can be checked without opening an image. Sound only if `inputs` has no problems. */
export async function prepareStudy(inputs: Inputs, part: Part): Promise<PreparedStudy> {
  const { study, problems } = inputs;
  const all = await usableRows(inputs);
  const each = eachColumn(inputs, all);
  const member = each?.levels.indexOf(part.each ?? "") ?? -1;
  if (part.each !== undefined && member < 0) {
    inputs.refuse(["each"], "unknown-level", `No row has the value "${part.each}".`);
    throw problems.toError();
  }
  const rows = member < 0 ? all : all.filter((position) => each?.values[position] === member);
  if (member >= 0 || !each) refuseTooManySamples(inputs, rows.length, ["samples"]);
  const subject = subjectColumn(rows, subjectName(study));

  const isOneSample = part.univariate && study.univariate?.test === "one-sample";
  const outcome =
    study.target !== undefined && all.table.has(study.target) ? inferOutcome(inputs, all, study.target) : undefined;
  const target = outcome && targetColumn(rows, outcome);
  const sample = {
    task: outcome?.task ?? "regression",
    classes: outcome?.classes?.length ?? 0,
    ...largestAnalysis(subjectColumn(all, subject.name), each),
  };
  if (study.target === subject.name)
    inputs.refuse(["target"], "target-misused", "The column of ids cannot be the target.");
  if (target) inputs.valueAudit.inspect(target, true);
  if (target && target.name !== subject.name) checkLevels(inputs, target, ["target"]);
  if (each && each.name !== subject.name) checkLevels(inputs, each, ["each"]);
  if (target && !isOneSample) checkVariation(inputs, target, member < 0 ? "" : ` of ${part.each}`);
  if (outcome) checkModels(inputs, outcome, sample);
  if (outcome) checkTuning(inputs, sample);

  const columns = readNamedColumns(inputs, rows, subject, target);
  const families = readFamilyColumns(inputs, rows, subject);
  for (const column of families) if (!columns.has(column.name)) columns.set(column.name, column);
  const people = getPeople(subject, families, columns.get(study.validation?.leave_out ?? ""));
  auditPeople(inputs, rows, people);
  const relations = relationsOf(study);
  for (const { where, key } of [
    { where: study.train_on, key: ["train_on"] },
    ...relations.map(({ where, key }) => ({ where, key: [...key, "where"] })),
  ]) {
    if (Object.keys(where ?? {}).every((name) => columns.has(name))) rowsWhere(inputs, all, where, key);
  }
  const sources: PreparedStudy["sources"] = [];
  for (const [name, source] of Object.entries(study.sources)) {
    const mostRows = each && member < 0 ? undefined : sampleLimit(study, source, sample);
    sources.push(
      await prepareSource({ inputs, name, source, samples: rows, subject, target, mostRows }).catch(problems.absorb),
    );
  }
  if (!sources.includes(undefined)) checkColumnsExist(inputs);

  const plan = stated({
    task: sample.task,
    target: target ?? { name: "", values: new Float64Array(rows.length) },
    subject,
    columns: Object.fromEntries(columns),
    model: resolveModel(study, sample),
    combine: combineOf(study),
    validation: resolveValidation(
      study,
      sample,
      families.map(({ name }) => name),
    ),
    trainOn: study.train_on && subsetOf(study.train_on, columns),
    reportBy: [...new Set(asList(study.report_by))],
    relate: relations.map(({ column, where, by, alternative = "two-sided" }) =>
      stated({ column, where: where && subsetOf(where, columns), by, alternative }),
    ),
    // Under `each` the count is that of all analyses together.
    incompleteSampleCount: (!each && inputs.incompleteRowCount) || undefined,
    prevalence: study.prevalence,
    searchlight: study.searchlight,
    permutations: study.permutations,
    seed: study.seed ?? 1,
  });
  return { rows, sample, people, plan, columns, sources };
}
