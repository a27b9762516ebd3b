// Bundles one benchmark, `race` or `matrix`, with the simulator's sources, and starts it.
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const [name, ...args] = process.argv.slice(2);
const bench = fileURLToPath(new URL(".", import.meta.url));
// Inside node_modules, the bundle finds the packages that it leaves out.
const outfile = join(bench, "../node_modules/.cache/brainfold-bench", `${name}.mjs`);
await build({
  entryPoints: [join(bench, name, "main.ts")],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
  logLevel: "warning",
});
await (await import(pathToFileURL(outfile).href)).main(args);
