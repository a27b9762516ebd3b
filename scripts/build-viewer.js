// Bundles the report's brain viewer for the browser, headed by the licences of the packages in it.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licenceNotices } from "./licences.js";

/** Zarr support is three fifths of NiiVue's size, and a report holds no Zarr. */
const withoutZarr = {
  name: "without-zarr",
  setup(bundler) {
    bundler.onResolve({ filter: /^zarrita$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /^/, namespace: "empty" }, () => ({ contents: "module.exports = {};" }));
  },
};

export async function buildViewer(outdir) {
  const { outputFiles, metafile } = await build({
    entryPoints: ["src/report/browser/main.ts"],
    bundle: true,
    minify: true,
    target: "es2022",
    plugins: [withoutZarr],
    legalComments: "none",
    write: false,
    metafile: true,
    logLevel: "warning",
  });
  // NiiVue's package ships without its licence.
  const niivue = readFileSync("scripts/niivue-licence.txt", "utf8");
  // A browser hashes an inline script after turning its line ends into LF.
  const notices = `${licenceNotices(Object.keys(metafile.inputs))}\nNiiVue\n\n${niivue}`.replaceAll("\r", "");
  writeFileSync(`${outdir}/viewer.js`, `/*!\n${notices}\n*/\n${outputFiles[0].text}`);
}
