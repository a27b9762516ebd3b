import { expect, test } from "vitest";
import { studyJsonSchema } from "./json-schema.ts";
import { studyReference } from "./reference.ts";

test("the manual's page on the study file is the one that the schema gives", async () => {
  await expect(studyReference()).toMatchFileSnapshot("../../../docs/study-file.md");
});

test("every key has a description", () => {
  expect(studyReference()).not.toMatch(/\| +\|$/m);
});

test("the JSON Schema forbids unknown keys, and has no forms that only a program can pass", () => {
  const { required, additionalProperties, properties } = studyJsonSchema();
  expect([required, additionalProperties]).toEqual([["samples", "sources"], false]);
  const keys = Object.keys(properties.sources.additionalProperties.properties);
  expect(keys).toContain("images");
  expect(keys).not.toContain("matrix");
  expect(JSON.stringify(properties)).not.toContain("{}");
});
