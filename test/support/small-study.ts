import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes a simulated table of 40 people and a study of it into `folder`, and returns the study file. */
export function writeSmallStudy(folder: string, settings: Record<string, unknown> = {}, shift = 0.4): string {
  const rows = Array.from({ length: 40 }, (_, i) => {
    const features = [1, 2, 3].map((j) => (Math.sin(j * (i + 1) ** 2) + shift * (i % 2)).toFixed(4));
    return [`p${i}`, i % 2 ? "patient" : "control", ...features].join("\t");
  });
  writeFileSync(join(folder, "people.tsv"), ["participant_id\tgroup\ta\tb\tc", ...rows].join("\n"));
  const study = {
    samples: "people.tsv",
    target: "group",
    positive: "patient",
    sources: { scores: { columns: ["a", "b", "c"] } },
    ...settings,
  };
  writeFileSync(join(folder, "study.yaml"), JSON.stringify(study));
  return join(folder, "study.yaml");
}

const pathsIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];

/** The bytes of every output file, by path. */
export function outputsOf(out: string): Record<string, string> {
  const files = pathsIn(out).filter((path) => !path.startsWith(".brainfold") && statSync(join(out, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(out, path), "latin1")]));
}

/** Whether a run, or one shard of it, has checkpoints of its second stage: the permutations, after the real labels. */
export function isPermuting(out: string, part = "whole"): boolean {
  const folder = join(out, ".brainfold/checkpoints");
  return (
    pathsIn(folder).filter((path) => path.includes(`${part}.`) && statSync(join(folder, path)).size > 0).length > 1
  );
}
