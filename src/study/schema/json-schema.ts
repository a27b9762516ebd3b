import * as z from "zod/mini";
import { studySchema } from "./study.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Data in memory have no form in JSON, and so come out as schemas with no keywords. */
const isInFile = (schema: unknown): boolean => Object.keys(schema as object).length > 0;

function withoutInMemory(key: string, value: unknown): unknown {
  if (key === "anyOf") return (value as unknown[]).filter(isInFile);
  if (key === "properties")
    return Object.fromEntries(Object.entries(value as object).filter(([, schema]) => isInFile(schema)));
  return value;
}

/** The JSON Schema of a study file, for editors. */
export function studyJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(studySchema, { target: "draft-7", unrepresentable: "any" });
  return { ...JSON.parse(JSON.stringify(schema, withoutInMemory)), title: "Brainfold study" };
}
