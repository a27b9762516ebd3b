/** Studies of the public data sets in the folder that BRAINFOLD_DATA names. The real-data tests share them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import type { Study } from "../../src/study/study.ts";

export function dataFile(...parts: string[]): string {
  const folder = process.env.BRAINFOLD_DATA;
  if (!folder) throw new Error("Set BRAINFOLD_DATA to the folder that holds the real data sets.");
  return join(folder, ...parts);
}

export const recordsOf = (file: string): Record<string, string>[] =>
  Papa.parse<Record<string, string>>(readFileSync(file, "utf8"), { header: true, skipEmptyLines: true }).data;

/** The columns of several tables side by side, for a source that joins them. */
function joined(folder: string, names: string[]): Record<string, string>[] {
  const people = new Map<string, Record<string, string>>();
  for (const name of names) {
    for (const { participant_id, ...values } of recordsOf(dataFile(folder, `${name}.tsv`))) {
      const own = Object.entries(values).map(([column, value]) => [`${name}_${column}`, value]);
      people.set(participant_id, { participant_id, ...people.get(participant_id), ...Object.fromEntries(own) });
    }
  }
  return [...people.values()];
}

const tablesOf = (folder: string, names: string[]): Study["sources"] =>
  Object.fromEntries(names.map((name) => [name, { table: dataFile(folder, `${name}.tsv`) }]));

/** As in the scikit-learn figures that are published with the tables. One repeat would be too noisy to compare. */
const THREE_REPEATS = { folds: 5, repeats: 3 };

export function woo(positive = "heat", negative = "warmth"): Study {
  const folder = dataFile("woo2014-pain-rejection");
  return {
    samples: join(folder, "samples.tsv"),
    where: { condition: [positive, negative] },
    target: "condition",
    positive,
    sources: { maps: { images: join(folder, "{image}"), mask: join(folder, "mask.nii.gz") } },
  };
}

export const ANXIETY_SOURCES = ["alff", "reho", "vbm"];

export const anxiety = (): Study => ({
  samples: dataFile("anxiety-aal", "participants.tsv"),
  target: "group",
  positive: "patient",
  sources: { ...tablesOf("anxiety-aal", ANXIETY_SOURCES), joined: { table: joined("anxiety-aal", ANXIETY_SOURCES) } },
  validation: THREE_REPEATS,
});

export const COMBINERS = ["tree", "mean", "logistic", "kernel-sum", "mkl"] as const;

export const anxietyCombined = (combine: Study["combine"]): Study => ({
  ...anxiety(),
  sources: tablesOf("anxiety-aal", ANXIETY_SOURCES),
  combine,
});

export const schizophrenia = (): Study => ({
  samples: dataFile("ucla-cnp", "participants.tsv"),
  where: { diagnosis: ["CONTROL", "SCHZ"] },
  target: "diagnosis",
  positive: "SCHZ",
  sources: tablesOf("ucla-cnp", ["cognition", "traits", "rest_motion"]),
  validation: THREE_REPEATS,
});

export const symptoms = (): Study => ({
  samples: dataFile("ucla-cnp", "participants.tsv"),
  target: "hopkins_globalseverity",
  sources: { joined: { table: joined("ucla-cnp", ["cognition", "traits"]) } },
  validation: THREE_REPEATS,
});

export const abideAge = (): Study => ({
  samples: dataFile("abide-freesurfer", "participants.tsv"),
  target: "age",
  sources: { joined: { table: joined("abide-freesurfer", ["thickness", "area", "volume", "aseg"]) } },
});

export const autism = (): Study => ({ ...abideAge(), target: "group", positive: "autism" });

export const autismBySite = (): Study => ({ ...autism(), validation: { leave_out: "site" }, report_by: "site" });
