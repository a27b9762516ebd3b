import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createFiles } from "../execution/folder/create-files.ts";
import { missingFile } from "../io/files.ts";
import { InputError } from "../problems.ts";
import { draftStudy } from "../study/draft/draft.ts";
import type { CommandOptions } from "./environment.ts";

export interface InitResult {
  /** The study file that was written. */
  file: string;
  /** The samples table that was written, where there was none to use. */
  table?: string;
  /** What the user has to do before the study can run. */
  todo: string[];
}

/** Writes a commented `study.yaml` beside a table, or into a folder of images and tables; or else into `out`. */
export async function init(path: string, options: Pick<CommandOptions, "out"> = {}): Promise<InitResult> {
  if (!existsSync(path)) throw new InputError(missingFile(path));
  const isFolder = statSync(path).isDirectory();
  const folder = isFolder ? path : dirname(path);
  const out = options.out || folder;
  const { yaml, table, todo } = await draftStudy(folder, isFolder ? undefined : path, out);
  const files = new Map(table && [[basename(table.file), table.text]]).set("study.yaml", yaml);
  createFiles(out, "init", files);
  return { file: join(out, "study.yaml"), table: table?.file, todo };
}
