// Compiles each AssemblyScript kernel `x.as.ts` into `x.wasm.ts`: its bytes and its typed exports.
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const FLAGS = ["-O3", "--noAssert", "--runtime", "stub", "--enable", "simd", "--importMemory", "--noExportMemory"];

async function compile(file) {
  const { default: asc } = await import("assemblyscript/asc");
  const { invertLoops } = await import("./invert-loops.js");
  const output = {};
  const { error, stderr } = await asc.main([file, ...FLAGS, "--debug", "-o", "wasm", "-t", "text"], {
    transforms: [invertLoops],
    writeFile: (name, contents) => {
      output[name] = contents;
    },
  });
  if (error) throw new Error(`${file}\n${stderr}`);
  if (output.text.includes("(data "))
    throw new Error(`${file}: kernels share one memory, so none may hold static data`);
  return output.wasm.toBase64();
}

function declarations(source) {
  return [...source.matchAll(/^export function (\w+)\(([^)]*)\): (\w+)/gm)].map(([, name, parameters, result]) => {
    const typed = parameters.replace(/: \w+/g, ": number").replace(/\s+/g, " ");
    return `export const ${name} = exports.${name} as (${typed}) => ${result === "void" ? "void" : "number"};\n`;
  });
}

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** A kernel is compiled with the kernels that it imports. */
function lastChange(file) {
  const imported = [...readFileSync(file, "utf8").matchAll(/ from "(.+\.as)";/g)];
  return Math.max(modified(file), ...imported.map(([, path]) => lastChange(join(dirname(file), `${path}.ts`))));
}

for (const file of globSync("src/**/*.as.ts")) {
  const target = file.replace(/\.as\.ts$/, ".wasm.ts");
  if (modified(target) > lastChange(file)) continue;
  const loader = relative(dirname(file), "src/numeric/scratch.ts").replaceAll("\\", "/");
  const head = `import { instantiate } from "./${loader}";\nconst exports = instantiate("${await compile(file)}");\n`;
  writeFileSync(target, head + declarations(readFileSync(file, "utf8")).join(""));
}
