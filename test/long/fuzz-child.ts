// Feeds mutated files to their readers, and prints what became of them. fuzz.test.ts bundles and runs it.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { parseContrast } from "../../src/fmri/contrast.ts";
import { describeDesign } from "../../src/inference/describe-design.ts";
import { readModel } from "../../src/io/model-file/decode.ts";
import { readImage } from "../../src/io/nifti/read.ts";
import { readTable } from "../../src/io/table/read.ts";
import { stream } from "../../src/numeric/random.ts";
import { InputError } from "../../src/problems.ts";
import { loadStudy } from "../../src/study/load.ts";
import { readStudy } from "../../src/study/read.ts";
import { inlineRunner } from "../../src/work.ts";
import { mutateBytes, mutatedImage, mutateModel, mutateText, randomContrast } from "../support/mutations.ts";

const [folder, rounds] = process.argv.slice(2);

function saved(name, contents) {
  // Overwriting makes some file systems flush to disk.
  rmSync(join(folder, name), { force: true });
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

const PEOPLE = [
  "participant_id\tgroup\tage\tsex\tsite\tiq",
  ...Array.from({ length: 16 }, (_, i) =>
    [
      `p${i}`,
      i % 2 ? "patient" : "control",
      20.5 + ((7 * i) % 11),
      "FM"[(i >> 1) % 2],
      "AB"[i >> 3],
      90 + ((5 * i) % 17),
    ].join("\t"),
  ),
].join("\n");
const studyOf = (table) => `samples: ${table}
target: group
positive: patient
where: { site: [A, B] }
sources:
  clinic: { columns: [iq, sex], select: { method: t-test, keep: [1, 50%] } }
  other: { table: ${table}, columns: ["i*"], confounds: [age] }
harmonise: { by: site, preserve: [age] }
model: { type: svm, C: [1, 3] }
combine: { method: tree, columns: [age] }
validation: { folds: 3, inner: { folds: 2 }, tune_on: auc }
relate: [{ column: iq, by: site }]
report_by: sex
`;
saved("people.tsv", PEOPLE);
const ofMutatedTable = saved("of-table.yaml", studyOf("mutated.tsv"));
const models = ["ridge", "combined"].map((name) => readFileSync(`test/fixtures/models/format-1-${name}.brainfold`));
const workbook = readFileSync("test/fixtures/titled.xlsx");
const CONDITIONS = ["win", "loss", "go-left", "__proto__"];

async function check(study) {
  const options = { runner: inlineRunner, featureBytes: 2 ** 28, spillFolder: () => folder };
  describeDesign((await loadStudy(await readStudy(study), options)).plan);
}

function mutateSheet(random) {
  const [parts, sheet] = [unzipSync(workbook), "xl/worksheets/sheet1.xml"];
  return zipSync({ ...parts, [sheet]: Buffer.from(mutateText(random, Buffer.from(parts[sheet]).toString())) });
}

const KINDS = {
  async image(random, round) {
    for await (const _ of (await readImage(saved("image.nii", mutatedImage(random, round)))).volumes());
  },
  model(random, round) {
    const file = models[round % 2];
    return readModel(saved("model", round % 5 ? mutateModel(random, file) : mutateBytes(random, Buffer.from(file))));
  },
  table(random, round) {
    if (round % 4 === 0)
      return readTable(
        saved("book.xlsx", round % 8 ? mutateSheet(random) : mutateBytes(random, Buffer.from(workbook))),
      );
    saved("mutated.tsv", mutateText(random, PEOPLE.replaceAll("\t", "\t,;"[round % 3])));
    return check(ofMutatedTable);
  },
  study: (random) => check(saved("study.yaml", mutateText(random, studyOf("people.tsv")))),
  contrast: (random) => parseContrast(randomContrast(random, CONDITIONS), CONDITIONS),
};

const counts = {};
const faults = [];
for (const [kind, attempt] of Object.entries(KINDS)) {
  counts[kind] = { accepted: 0, refused: 0 };
  for (let round = 0; round < Number(rounds); round++) {
    try {
      await attempt(stream(1, kind, round), round);
      counts[kind].accepted++;
    } catch (error) {
      if (error instanceof InputError) counts[kind].refused++;
      else faults.push(`${kind} ${round}: ${error.stack}`);
    }
  }
}
console.log(JSON.stringify({ counts, faults, peakMiB: process.resourceUsage().maxRSS / 1024 }));
