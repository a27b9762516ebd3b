import { asList } from "../document/fields.ts";
import { placeholders } from "../pattern.ts";
import type { Study } from "../study.ts";
import { listColumnMarks } from "./missing-marks.ts";
import { columnUses } from "./roles.ts";
import { subjectName } from "./samples.ts";

/** Every column that the study names, in any of its tables. */
export function namedColumns(study: Study): string[] {
  const inSources = Object.values(study.sources).flatMap(({ subject, columns, exclude, where, images }) => [
    subject,
    ...asList(columns),
    ...asList(exclude),
    ...Object.keys(where ?? {}),
    ...asList(images).flatMap(placeholders),
  ]);
  const own = [
    subjectName(study),
    study.target,
    study.each,
    ...asList(study.categorical),
    ...listColumnMarks(study).map(([name]) => name),
    ...Object.keys(study.where ?? {}),
  ];
  return [...own, ...columnUses(study).map(({ name }) => name), ...inSources].filter((name) => name !== undefined);
}
