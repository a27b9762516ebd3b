/** Other sites and other people must not be mistaken for other units, or for the training people. */
import { expect, test } from "vitest";
import { anxiety, dataFile, recordsOf, woo } from "../../validation/real/studies.ts";
import { library } from "../support/cli.ts";

const readPeople = (directory) => recordsOf(dataFile(directory, "participants.tsv"));
const createSources = (directory, names) =>
  Object.fromEntries(names.map((name) => [name, { table: dataFile(directory, `${name}.tsv`) }]));

async function train(study) {
  return (await library()).run({ ...study, permutations: 0, validation: { folds: 2, repeats: 1 } });
}

/** The ids that are withheld as outliers. Nobody may be taken for a training person. */
async function listOutliers(model, samples, sources) {
  const { withheld, results } = await (await library()).predict(model, { samples, sources, permutations: 0 });
  expect(results.notes.join()).not.toContain("trained the model");
  return [...new Set(withheld.filter(({ reason }) => reason.startsWith("far")).map(({ subject }) => subject))];
}

test("held-out ABIDE sites are predicted", async () => {
  const [people, heldOut] = [readPeople("abide-freesurfer"), ["NYU", "KKI", "CALTECH", "MAX_MUN"]];
  const sources = createSources("abide-freesurfer", ["aseg", "thickness"]);
  const samples = people.filter(({ site }) => !heldOut.includes(site));
  const model = await train({
    samples,
    sources,
    target: "group",
    positive: "autism",
    confounds: ["age", "sex", "site"],
  });
  for (const name of heldOut)
    expect(
      await listOutliers(
        model,
        people.filter(({ site }) => site === name),
        sources,
      ),
    ).toEqual([]);
});

test("a model of UCLA's controls predicts each group of patients", async () => {
  const groups = Map.groupBy(readPeople("ucla-cnp"), ({ diagnosis }) => diagnosis);
  const sources = createSources("ucla-cnp", ["cognition", "traits", "rest_motion"]);
  const model = await train({ samples: groups.get("CONTROL"), sources, target: "age", confounds: "sex" });
  groups.delete("CONTROL");
  for (const samples of groups.values()) expect(await listOutliers(model, samples, sources)).toEqual([]);
});

test.each([
  ["anxiety", anxiety],
  ["pain", woo],
])("one half of the %s study predicts the other", async (_, createStudy) => {
  const { where, ...study } = createStudy();
  const rows = recordsOf(study.samples).filter(({ condition }) => where?.condition.includes(condition) ?? true);
  const [even, odd] = [0, 1].map((parity) => rows.filter((row) => Number(row.participant_id.slice(4)) % 2 === parity));
  expect(await listOutliers(await train({ ...study, samples: even }), odd, study.sources)).toEqual([]);
});
