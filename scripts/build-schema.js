// Writes the JSON Schema of the study file, for editors.
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

export async function buildSchema(outdir) {
  const outfile = resolve(outdir, "schema-generator.cjs");
  await build({
    entryPoints: ["src/study/schema/json-schema.ts"],
    outfile,
    bundle: true,
    platform: "node",
  });
  const { studyJsonSchema } = (await import(pathToFileURL(outfile))).default;
  rmSync(outfile);
  writeFileSync(`${outdir}/study.schema.json`, `${JSON.stringify(studyJsonSchema(), null, 2)}\n`);
}
