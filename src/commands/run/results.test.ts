/** Whole runs of simulated tables: the results, and what the report and the terminal say about them. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { brainfold, library, temporaryFolder } from "../../../test/support/cli.ts";
import { range } from "../../../test/support/plan.ts";
import { summariseResults } from "../../cli/summary.ts";
import { stream } from "../../numeric/random.ts";
import { mean } from "../../numeric/vector.ts";

async function runStudy(study) {
  const out = temporaryFolder();
  const { run } = await library();
  const results = await run({ model: { type: "lda" }, permutations: 39, ...study }, { out, jobs: 1 });
  const html = readFileSync(join(out, "report.html"), "utf8");
  expect(html).not.toMatch(/NaN|undefined/);
  const report = html
    .slice(html.indexOf("<header"))
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ");
  return { results, report, terminal: summariseResults(results) };
}

function computeBalancedAccuracy(rows) {
  const byClass = Map.groupBy(rows, ({ observed }) => observed).values();
  return mean(Array.from(byClass, (members) => mean(members.map((row) => Number(row.predicted === row.observed)))));
}

/** 80 people, the first 40 at site a. `x` separates the classes at site a and is reversed at site b; `y` separates them at both. */
function simulateSites(seed = 1) {
  const random = stream(seed);
  return range(80, (i) => ({
    participant_id: `p${i}`,
    site: i < 40 ? "a" : "b",
    sex: i % 4 < 2 ? "f" : "m",
    group: i % 2 ? "patient" : "control",
    x: random.normal() + (i < 40 ? 4 * (i % 2) : 2.5 - (i % 2)),
    y: random.normal() + 3 * (i % 2),
    z: random.normal(),
  }));
}

const selectSource = (samples, column, isPresent = (_sample) => true) => ({
  table: samples.filter(isPresent).map((sample) => ({ participant_id: sample.participant_id, value: sample[column] })),
});

const createTransferStudy = (samples = simulateSites()) => ({
  samples,
  target: "group",
  positive: "patient",
  sources: { x: { columns: ["x", "z"] } },
  train_on: { site: "a" },
});

describe("train_on", () => {
  test("scores and tests the transfer apart from the training domain, and leads with it", async () => {
    const { results, report, terminal } = await runStudy({ ...createTransferStudy(), report_by: ["site", "sex"] });
    const model = results.models.x;
    const [training, transfer] = [0, 1].map((side) =>
      results.predictions.filter(({ extra }) => extra.transfer === side),
    );
    expect(transfer.every(({ row }) => row > 40)).toBe(true);
    expect(model).toMatchObject({ evaluated_on: "transfer", samples: 40, training_domain: { p_value: 1 / 40 } });
    expect(model.metrics.balanced_accuracy).toBeCloseTo(computeBalancedAccuracy(transfer), 12);
    expect(model.training_domain.metrics.balanced_accuracy).toBeCloseTo(computeBalancedAccuracy(training), 12);
    expect(model.p_value).toBeGreaterThan(0.05);
    expect([model.by.site.a.samples, model.by.sex.f.samples, model.training_domain.by.sex.f.samples]).toEqual([
      40, 20, 20,
    ]);
    expect(report).toMatch(/transfer from site = a to site = b\..*?for the training domain.*?is better than chance/);
    expect(report).not.toContain(`${(100 * computeBalancedAccuracy(results.predictions)).toFixed(1)}% (95% CI`);
    expect(terminal[0]).toContain("transfer (site = b)");
    expect(terminal[1]).toContain("training domain (site = a)");
  });

  test("corrects each domain across the sources that it has, and compares a combiner on the transfer", async () => {
    const samples = simulateSites();
    const sources = {
      x: selectSource(samples, "x"),
      y: selectSource(samples, "y"),
      local: selectSource(samples, "z", ({ site }) => site === "a"),
    };
    const { results } = await runStudy({ ...createTransferStudy(samples), sources, combine: { method: "mean" } });
    const { x, y, local, combined } = results.models;
    expect(local).toMatchObject({ samples: 0, p_value: null, training_domain: { samples: 40 } });
    expect(y.p_value_familywise).toBeLessThanOrEqual(0.05);
    expect(x.p_value_familywise).toBeGreaterThan(0.05);
    expect(x.training_domain.p_value_familywise).toBeLessThanOrEqual(0.05);
    const { by_source, baseline } = combined.combination.gain;
    expect([Object.keys(by_source), by_source.y.samples, baseline.samples]).toEqual([["x", "y"], 40, 40]);
  });

  test("gives a transfer of one class an accuracy and no p-value", async () => {
    const samples = simulateSites().filter(({ site, group }) => site === "a" || group === "patient");
    const { results, report } = await runStudy(createTransferStudy(samples));
    expect(results.models.x).toMatchObject({ samples: 20, p_value: null, training_domain: { p_value: 1 / 40 } });
    expect(report).toMatch(/had an accuracy of .*?all of one class, “patient”/);
  });

  test("splits nothing where it names the target", async () => {
    const study = { ...createTransferStudy(), model: { type: "one-class" }, permutations: 3 };
    const { results } = await runStudy({ ...study, train_on: { group: "control" } });
    expect(results.design.domains).toBeUndefined();
    expect(results.models.x.samples).toBe(80);
    const atOneSite = await runStudy({ ...study, train_on: { group: "control", site: "a" } });
    expect(atOneSite.results.design.domains).toEqual({ training: "site = a", transfer: "site = b" });
  });

  test("stops each domain's test on its own", async () => {
    const { results } = await runStudy({ ...createTransferStudy(), permutations: undefined });
    expect(results.models.x.permutations.stopped_early).toBe(true);
    expect(results.models.x.training_domain.permutations).toMatchObject({ count: 1000, stopped_early: false });
  });

  test("splits each pair of classes by its own samples", async () => {
    const samples = simulateSites().map((sample, i) => (i < 12 ? { ...sample, group: "relative" } : sample));
    const study = { ...createTransferStudy(samples), positive: undefined, model: { type: "lda", classes: "pairwise" } };
    const { results } = await runStudy({ ...study, permutations: 3 });
    const counts = Object.values(results.models).map((model) => [
      model.samples,
      model.training_domain.samples,
      model.p_value === null,
    ]);
    expect(counts).toEqual([
      [40, 28, false],
      [20, 26, true],
      [20, 26, true],
    ]);
  });

  test("averages each domain over the members of `each` that have it", async () => {
    const samples = [1, 2, 3].flatMap((cohort) =>
      simulateSites(cohort)
        .filter(({ site }) => cohort < 3 || site === "a")
        .map((sample) => ({ ...sample, cohort: `c${cohort}`, participant_id: `${sample.participant_id}c${cohort}` })),
    );
    const sources = { x: { columns: ["x"] }, y: { columns: ["y"] } };
    const { results, report, terminal } = await runStudy({ ...createTransferStudy(samples), sources, each: "cohort" });
    const { x, y } = results.models;
    expect(x).toMatchObject({ omitted: ["c3"], members: { length: 2 }, training_domain: { members: { length: 3 } } });
    expect(x.metrics.balanced_accuracy).toBeLessThan(0.65);
    expect(x.training_domain.metrics.balanced_accuracy).toBeGreaterThan(0.9);
    expect(y.p_value_familywise).toBeLessThanOrEqual(0.05);
    expect(report).toMatch(/transfer from site = a to site = b\. Averaged over 2.*for the training domain/);
    expect(terminal[0]).toContain("transfer");
  });
});

test("merged shards give the results of one run, with transfer and adjustment", async () => {
  const directory = temporaryFolder();
  const study = { ...createTransferStudy(), confounds: ["sex"], model: { type: "lda" }, permutations: 9 };
  writeFileSync(join(directory, "study.yaml"), JSON.stringify(study));
  for (const args of [["run", "--shard", "1/2"], ["run", "--shard", "2/2"], ["merge"]]) {
    const { status, stderr } = await brainfold([...args, "study.yaml", "--out", "out", "-j", "1"], { cwd: directory });
    expect(status, stderr).toBe(0);
  }
  const { models } = JSON.parse(readFileSync(join(directory, "out/results.json"), "utf8"));
  expect(models).toEqual(JSON.parse(JSON.stringify((await runStudy(study)).results.models)));
  expect(models.x.adjustment.unadjusted.samples).toBe(40);
});

test("each gain is the difference between two rows of the table, on the samples that both have", async () => {
  const samples = simulateSites();
  const sources = { x: selectSource(samples, "x"), y: selectSource(samples, "y", ({ sex }) => sex === "f") };
  const study = {
    samples,
    target: "group",
    positive: "patient",
    sources,
    combine: { method: "mean" },
    permutations: 0,
  };
  const { results, report, terminal } = await runStudy(study);
  const { x, y, combined } = results.models;
  const { gain } = combined.combination;
  const shared = results.predictions.filter(({ model, row }) => model === "combined" && samples[row - 1].sex === "f");
  expect(gain.by_source.x.difference).toBeCloseTo(combined.metrics.balanced_accuracy - x.metrics.balanced_accuracy, 12);
  expect(gain.by_source.y.difference).toBeCloseTo(computeBalancedAccuracy(shared) - y.metrics.balanced_accuracy, 12);
  expect(gain.reference_score).toBeCloseTo(gain.baseline.metrics.balanced_accuracy, 12);
  expect(report).toContain(
    `fold-wise best source ${gain.baseline.samples} ${(100 * gain.reference_score).toFixed(1)}%`,
  );
  expect(report).toContain("weights its inputs equally");
  for (const text of [report, terminal.at(-1)]) expect(text).toContain("no clear evidence that combining helped");
});

describe("adjustment", () => {
  const random = stream(2);
  const samples = range(90, (i) => {
    const age = 20 + 15 * (i % 3) + 4 * random.normal();
    const features = Object.fromEntries([..."abc"].map((name) => [name, age + 3 * random.normal()]));
    return { participant_id: `p${i}`, site: `s${i % 3}`, family: `f${Math.floor(i / 2)}`, age, ...features };
  });
  const study = {
    samples,
    target: "age",
    sources: { x: { columns: [..."abc"] } },
    model: { type: "ridge" },
    validation: { group_by: "family" },
    permutations: 0,
  };

  test("shows the result of the study without it, and explains the drop", async () => {
    const plain = await runStudy(study);
    const { results, report, terminal } = await runStudy({ ...study, harmonise: "site" });
    expect(plain.results.models.x.adjustment).toBeUndefined();
    expect(results.models.x.adjustment.unadjusted.metrics).toEqual(plain.results.models.x.metrics);
    expect(results.confounds_alone.columns).toEqual(["site"]);
    expect(results.confounds_alone.metrics.r2).toBeGreaterThan(0.8);
    expect(report).toMatch(/Without adjustment for site, the R² is 0\.9\d instead of .*?site explains \d\d% of/);
    expect(report).toContain("45 groups of samples, one for each family, as the sampling units");
    expect(terminal[1]).toContain("without adjustment for site");
  });

  test("gives a left-out site no cross-validated score, but still its association", async () => {
    const validation = { leave_out: "site", group_by: false };
    const { results, report } = await runStudy({ ...study, harmonise: "site", validation });
    expect(results.confounds_alone).toBeUndefined();
    expect(results.models.x.adjustment.variance_explained).toBeGreaterThan(0.8);
    expect(report).toContain("No “confounds alone” score includes site");
  });
});

test("the methods cite conditional and multi-level permutations where they were used", async () => {
  const study = { ...createTransferStudy(), train_on: undefined, permutations: 3 };
  expect((await runStudy(study)).report).not.toMatch(/Berrett|Winkler/);
  expect((await runStudy({ ...study, confounds: ["y"] })).report).toContain("Berrett TB");
  // Two visits each, and one person changes class.
  const samples = study.samples.flatMap((sample, i) => [
    sample,
    { ...sample, x: sample.x + Math.sin(i), z: sample.y, group: i === 0 ? "patient" : sample.group },
  ]);
  const { results, report } = await runStudy({ ...study, samples });
  expect(report).toContain("Multi-level block permutation");
  expect(results.design).toMatchObject({
    within_people: true,
    within_most_people: undefined,
    sampling_unit: { count: 80 },
  });
});
