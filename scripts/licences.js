// Gathers the licence of every package that has code in the bundle.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but states no licence`);
  return { title: `${name} ${version} (${license ?? "see below"})`, text: texts.join("\n\n") };
}

/** `inputs` are the paths of the bundled files. Packages with the same text share one copy of it. */
export function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const titles = new Map();
  for (const { title, text } of [...folders].sort().map(notice)) titles.set(text, [...(titles.get(text) ?? []), title]);
  const sections = [...titles].map(([text, names]) => `${names.join("\n")}\n\n${text}`.trim());
  return `${["Brainfold bundles code from these packages.", ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}
