/** The keys that shaped a model's input: what the model keeps of its study, and how a new study inherits them. */

import type { Table } from "../io/table/table.ts";
import type { InputSettings, TrainedModel } from "../results/trained-model.ts";
import { asList } from "./document/fields.ts";
import type { KeyPath } from "./document/validate.ts";
import { Inputs, type StudyFile } from "./inputs.ts";
import { subjectColumn } from "./samples/ids.ts";
import { determines, Rows } from "./samples/rows.ts";
import { subjectName } from "./samples/samples.ts";
import type { Allowance } from "./schema/allowances.ts";
import type { Study, StudySource, TableInput } from "./study.ts";

/** These say how values are read. The other allowances are statements about one study's samples. */
const INHERITED_ALLOWANCES: readonly Allowance[] = ["missing-value-code", "similar-levels"];

export function extractInputSettings(study: Study): InputSettings {
  const sources = Object.entries(study.sources).map(([name, { subject, where = {}, resample, missing, ...source }]) => {
    // A model holds no ids.
    const conditions = Object.entries(where).filter(([column]) => column !== (subject ?? subjectName(study)));
    return {
      name,
      subject,
      where: Object.fromEntries(conditions.map(([column, values]) => [column, asList(values)])),
      resample: Boolean(resample),
      missing,
      matrix_width: source.columns ? undefined : source.matrix?.[0].length,
    };
  });
  return {
    subject: study.subject,
    missing_values: asList(study.missing_values).map((entry) =>
      typeof entry === "object"
        ? Object.fromEntries(Object.entries(entry).map(([name, marks]) => [name, asList(marks)]))
        : entry,
    ),
    categorical: asList(study.categorical),
    missing_confounds: study.missing_confounds,
    allow: asList(study.allow).filter((code) => INHERITED_ALLOWANCES.includes(code)),
    sources,
  };
}

/** Undefined for a table that cannot be read, which the load that follows reports. */
type TableReader = (input: TableInput | undefined, key: KeyPath, sheet?: string) => Promise<Table | undefined>;

const findColumn = (table: Table | undefined, name: string | undefined): string | undefined =>
  name !== undefined && table?.has(table.spelling(name)) ? name : undefined;

/** The conditions that choose among a person's rows of `table`. Any other chose the training study's people. */
function inheritWhere(
  table: Table,
  subject: string,
  where: InputSettings["sources"][0]["where"],
): StudySource["where"] {
  const rows = new Rows(table, {});
  const people = subjectColumn(rows, table.spelling(subject));
  const conditions = Object.entries(where).filter(
    ([name]) => findColumn(table, name) && !determines(people, rows.column(table.spelling(name), "categorical")),
  );
  return conditions.length ? Object.fromEntries(conditions) : undefined;
}

async function inheritSource(
  source: StudySource,
  saved: InputSettings["sources"][0],
  studySubject: string,
  readTable: TableReader,
): Promise<StudySource> {
  const table = await readTable(
    source.table ?? source.samples,
    ["sources", saved.name, source.table ? "table" : "samples"],
    source.sheet,
  );
  const subject = source.subject ?? findColumn(table, saved.subject);
  const id = table && (subject ?? findColumn(table, studySubject) ?? table.header[0]);
  return {
    ...source,
    subject,
    where:
      source.where ?? (table && findColumn(table, id) ? inheritWhere(table, id as string, saved.where) : undefined),
    resample: source.resample ?? (saved.resample || undefined),
    missing: source.missing ?? saved.missing,
  };
}

/** The new study with the model's settings. Lists are joined, and any other key that the new study states prevails. */
export async function inheritInputSettings(document: StudyFile, model: TrainedModel): Promise<StudyFile> {
  const features = model.sources.flatMap(({ layout }) => (layout.kind === "table" ? layout.features : []));
  const modelColumns = [
    model.target.name,
    ...model.columns.map(({ name }) => name),
    ...features.map(({ column }) => column),
  ];
  const file = { ...document, tables: document.tables ?? new Map(), modelColumns };
  const { input: saved } = model;
  if (!saved) return file;
  const inputs = new Inputs(file);
  const { study } = inputs;
  const readTable: TableReader = async (input, key, sheet) =>
    input === undefined ? undefined : inputs.table(input, key, sheet).catch(inputs.problems.absorb);
  const subject = study.subject ?? findColumn(await readTable(study.samples, ["samples"], study.sheet), saved.subject);
  const sources = { ...study.sources };
  for (const source of saved.sources.filter(({ name }) => Object.hasOwn(sources, name)))
    sources[source.name] = await inheritSource(
      sources[source.name],
      source,
      subjectName({ ...study, subject }),
      readTable,
    );
  const join = <Item>(...lists: Item[][]): Item[] | undefined =>
    lists.flat().length ? [...new Set(lists.flat())] : undefined;
  const value: Study = {
    ...study,
    subject,
    missing_values: join(saved.missing_values, asList(study.missing_values)),
    categorical: join(saved.categorical, asList(study.categorical)),
    missing_confounds: study.missing_confounds ?? saved.missing_confounds,
    allow: join(
      INHERITED_ALLOWANCES.filter((code) => saved.allow.includes(code)),
      asList(study.allow),
    ),
    sources,
  };
  return { ...file, value };
}
