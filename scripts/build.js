// Bundles the command line, the library and the worker. BRAINFOLD_DIST names another folder than dist/.
import "./build-kernels.js";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildSchema } from "./build-schema.js";
import { buildViewer } from "./build-viewer.js";
import { licenceNotices } from "./licences.js";

const outdir = process.env.BRAINFOLD_DIST ?? "dist";
const entries = { cli: "src/cli/main.ts", index: "src/index.ts", worker: "src/commands/worker.ts" };

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: entries,
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node26",
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  loader: { ".yaml": "text" },
  metafile: true,
  logLevel: "warning",
});
chmodSync(`${outdir}/cli.js`, 0o755);
writeFileSync(`${outdir}/THIRD-PARTY-NOTICES.txt`, licenceNotices(Object.keys(metafile.inputs)));
await Promise.all([buildViewer(outdir), buildSchema(outdir)]);
