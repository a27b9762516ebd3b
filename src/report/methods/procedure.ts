/** The fits' own records of what they did, in words. */
import { sum } from "d3-array";
import type { FitRecord, Procedure } from "../../pipeline/fit-record.ts";
import type { Results } from "../../results/types.ts";
import { list, whole } from "../format.ts";

/** The records of the models of `source`, or of the combined models. There is one model for each pair of classes. */
export function getProcedures({ models }: Results, source?: string): Procedure[] {
  return Object.values(models).flatMap((model) => (model.source === source && model.procedure) || []);
}

/** The steps that any of the fits took, in a form that can be compared between sources. */
export function listSteps(procedures: Procedure[]): string[] {
  const records = procedures.flatMap(({ folds = [], final = {} }) => [
    ...folds.map(({ count, ...record }) => record),
    final,
  ]);
  return [...new Set(records.flatMap((record) => Object.entries(record).map(String)))].sort();
}

/**
 * The sentence that begins with `clause`, if any fit satisfies `predicate`. Unless all do, it ends by saying how many.
 * Without records there is no sentence.
 */
export function describeStep(
  procedures: Procedure[],
  predicate: (record: FitRecord) => unknown,
  clause: string,
): string | undefined {
  const folds = procedures.flatMap(({ folds }) => folds ?? []);
  const finals = procedures.flatMap(({ final }) => final ?? []);
  const [foldCount, foldTotal] = [folds.filter(predicate), folds].map((records) => sum(records, ({ count }) => count));
  const finalCount = finals.filter(predicate).length;
  if (foldCount + finalCount === 0) return undefined;
  if (foldCount === foldTotal && finalCount === finals.length) return `${clause}.`;
  const scopes = [
    foldCount > 0 && `${whole(foldCount)} of ${whole(foldTotal)} outer-fold fits`,
    finalCount > 0 && (finals.length > 1 ? `${finalCount} of ${finals.length} final fits` : "the final fit"),
  ];
  return `${clause} (in ${list(scopes.filter((scope) => scope !== false))}).`;
}
