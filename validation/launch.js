// `npm run validate`: bundles the checks with the library's sources, and runs them, each on one thread.
import "../scripts/build-kernels.js";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const main = new URL("main.ts", import.meta.url);
const { path: folder, remove } = mkdtempDisposableSync(join(tmpdir(), "brainfold-validation-"));
process.on("exit", remove);
const outfile = join(folder, "main.mjs");
await build({
  entryPoints: [fileURLToPath(main)],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  loader: { ".yaml": "text" },
  // As unbuilt sources do, the library then starts no worker, which would cost more than a tiny study itself.
  define: { "import.meta.url": JSON.stringify(main.href) },
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  logLevel: "warning",
});
await (await import(pathToFileURL(outfile).href)).main(folder);
