import { readDocument } from "./document/document.ts";
import { ProblemList } from "./document/problems.ts";
import { Inputs, type StudyFile } from "./inputs.ts";
import { prepareStudy } from "./prepare.ts";
import { studySchema } from "./schema/study.ts";
import { checkKeys } from "./settings/key-rules.ts";
import type { Study } from "./study.ts";

export type { StudyFile };

/** Reads and checks a study file, or a study object, whose paths are then relative to the working folder. */
export async function readStudy(input: string | Study): Promise<StudyFile> {
  const problems = new ProblemList();
  const study: StudyFile = await readDocument(input, studySchema, problems, {
    keys: ["bold", "bids"],
    message:
      "This looks like a file for `brainfold glm`. Run that first, and write a study of the samples.tsv that it makes.",
  });
  const inputs = new Inputs(study, problems);
  checkKeys(inputs);
  if (!problems.count) return study.value.each === undefined ? study : { ...study, tables: new Map() };
  // The user is going to edit the study anyway, and should hear what else is wrong now.
  await prepareStudy(inputs, { univariate: true }).catch(problems.absorb);
  throw problems.toError();
}
