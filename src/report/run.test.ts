import { describe, expect, it, vi } from "vitest";
import { DESIGN, findingsNamed, findingsOf, modelOf, sourceOf } from "../../test/support/findings.ts";
import { renderRunReport } from "./run.ts";

vi.mock("./brain/viewer-script.ts", () => ({ readViewerScript: async () => "/* viewer */" }));

const wordsOf = (html) => html.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ");
const between = (html, tag) =>
  wordsOf(html.slice(html.indexOf(`<${tag}`), html.indexOf(`</${tag.split(" ")[0]}>`, html.indexOf(`<${tag}`))));
const header = async (results) => between((await renderRunReport(findingsOf(results))).html, "header");
const methods = async (results) => between((await renderRunReport(findingsOf(results))).html, 'section id="methods"');
const regression = { classes: undefined, confusion: undefined, roc: undefined, calibration: undefined };

describe("the leading sentence", () => {
  it("gives the score, its interval, chance and p", async () => {
    expect(await header({})).toContain(
      "classified “patient” versus “control” in held-out people with a balanced accuracy of 80.0% (95% CI 70.0% to 90.0%; chance is 50%). This is better than chance (p = 0.002).",
    );
  });

  it("judges the best of several sources by its family-wise p", async () => {
    const models = {
      white: modelOf(0.6, { source: "white", p_value: 0.2, p_value_familywise: 0.4 }),
      grey: modelOf(0.7, { p_value: 0.03, p_value_familywise: 0.08 }),
    };
    const text = await header({ models });
    expect(text).toContain("The best of 2 sources, “grey”");
    expect(text).toContain("not clearly better than chance (family-wise p = 0.080)");
  });

  it("is about the combined model even where a source beats it", async () => {
    const models = { grey: modelOf(0.9), combined: modelOf(0.7, { source: undefined }) };
    expect(await header({ models })).toMatch(/combined model .* 70\.0%/);
  });

  it("claims nothing without a finished test", async () => {
    const models = { grey: modelOf(0.8, { p_value: null, permutations: undefined }) };
    expect(await header({ models })).toContain("It was not tested against chance.");
    expect(await header({ models, status: "observed" })).toContain("has not finished");
    expect(await methods({ models })).not.toContain("Phipson");
  });

  it("has one sentence for each pair of classes, and never calls an uncorrected p significant", async () => {
    const pairs = [
      ["a", "b"],
      ["a", "c"],
      ["b", "c"],
    ];
    const text = await header({
      models: Object.fromEntries(pairs.map((classes) => [classes.join(), modelOf(0.8, { classes })])),
    });
    expect(text.match(/classified “.” versus “.”/g)).toHaveLength(3);
    expect(text).not.toContain("better than chance");
  });

  it("takes chance from the number of classes", async () => {
    const model = modelOf(0.4, { classes: ["a", "b", "c"], confusion: undefined });
    const text = await header({ models: { grey: model } });
    expect(text).toContain("chance is 33.3%");
    expect(text).not.toContain("below chance");
  });

  it("explains a result below chance, and a negative R²", async () => {
    expect(await header({ models: { grey: modelOf(0.3, { p_value: 0.9 }) } })).toContain("not a finding in reverse");
    const grey = modelOf(0, { ...regression, metrics: { rmse: 4.321, r2: -0.2 }, intervals: { rmse: [3, 5] } });
    expect(await header({ task: "regression", models: { grey } })).toMatch(/RMSE of 4\.32 .*R² = −0\.20.*negative R²/);
  });

  it("says when the people are new, and when the design cannot reach significance", async () => {
    const results = { kind: "external", design: { ...DESIGN, validation: undefined, smallest_p: 0.125 } };
    expect(await header(results)).toMatch(/in new people.*cannot give a p-value below 0\.13/);
    expect(await methods(results)).not.toMatch(/cross-validation|rerun/);
  });
});

it("cautions where a model can score by recognising people, or was applied to its own training sample", async () => {
  const design = { ...DESIGN, splits_people: true };
  expect(await header({ design })).toContain("recognising them");
  expect(await header({ design: { ...design, within_people: true, within_most_people: true } })).not.toContain(
    "recognising them",
  );
  const own = await header({ kind: "external", same_sample: true, design: { ...DESIGN, validation: undefined } });
  expect(own).toMatch(/own training sample.*Optimistic estimate.*that it was trained on/);
  expect(own).not.toContain("in new");
});

it("shows the confounds alone for each pair of classes", async () => {
  const confounds_alone_by_pair = { "a-vs-b": { ...modelOf(0.6), columns: ["age"] } };
  expect((await renderRunReport(findingsOf({ confounds_alone_by_pair }))).html).toContain("confounds alone, a-vs-b");
});

describe("the methods text", () => {
  const having = (settings, rest = {}) => methods({ sources: { grey: sourceOf(settings) }, ...rest });
  const gpc = { model: { type: "gpc" } };

  it("names the mask by its file alone, and says when rows are tested on their mean", async () => {
    const study = { sources: { grey: { mask: "/home/me/brain.nii", samples: "blocks.tsv" } } };
    expect(await methods({ study })).toMatch(/1000 voxels; masked by brain.nii;.*tested on their mean/);
    expect(await methods({})).toContain("finite and non-zero in every image");
  });

  const recording = (procedure) => ({ models: { grey: modelOf(0.8, { procedure }) } });

  it.each([
    [{ recalibrated: true }, "logistic curve fitted"],
    [{ penalty: "inner-folds" }, "penalty was selected by grouped inner cross-validation"],
    [{ penalty: "cluster-evidence" }, "family&#39;s mean"],
    [{ penalty: "evidence" }, "hyperparameters maximised the marginal likelihood under a weak prior"],
    [{ penalty: "evidence-without-prior" }, "maximised the marginal likelihood."],
    [{ subjects_weighted: true }, "equal total weight"],
    [{ classes_weighted: true }, "weighted to count equally"],
    [{ threshold_moved: true }, "threshold lay midway"],
    [{ tuned: true }, "Settings were tuned"],
    [{ capped: true }, "winsorised at 4"],
  ])("prints the record %j, and makes no such claim without it", async (record, expected) => {
    const settings = { ...gpc, cap: "auto" };
    expect(await having(settings, recording({ folds: [{ ...record, count: 5 }], final: record }))).toContain(expected);
    expect(await having(settings, recording({ folds: [{ count: 5 }], final: {} }))).not.toContain(expected);
    expect(await having(settings)).not.toContain(expected);
  });

  it("counts the fits that took a step, unless all did", async () => {
    const folds = [
      { capped: true, recalibrated: true, count: 3 },
      { recalibrated: true, count: 2 },
    ];
    const text = await having({ ...gpc, cap: "auto" }, recording({ folds, final: { recalibrated: true } }));
    expect(text).toContain("without outliers (in 3 of 5 outer-fold fits).");
    expect(text).toContain("favoured that (in 2 of 5 outer-fold fits and the final fit).");
    expect(text).toContain("changes no predicted class.");
  });

  it("describes the confounds as confound_model does", async () => {
    const settings = { confounds: ["age", "site"], harmonise: { by: "site" } };
    expect(await having({ ...settings, confound_model: "spline" })).toMatch(/preserving age\..*natural cubic splines/);
    expect(await having({ ...settings, confound_model: "linear" })).toMatch(/preserving age\..*Linear effects of age/);
    expect(await having(settings)).toContain("Linear effects of age");
    expect(await having(settings)).not.toContain("preserving");
  });

  it("says how several classes were fitted", async () => {
    const models = { grey: modelOf(0.8, { classes: ["a", "b", "c"], confusion: undefined }) };
    expect(await having(gpc, { models })).toContain("against the rest");
    expect(await having({ model: { type: "lda" } }, { models })).toContain("all classes jointly");
  });

  it("describes a tree's leaves, and the model of a kernel combination", async () => {
    const combine = { method: "tree", sources: ["grey"], columns: [], protocol: "nested" };
    expect(await having(gpc, { combine })).toMatch(/at least 10% of the samples.*drawn towards equality/);
    const kernels = { combine: { ...combine, method: "mkl", model: { type: "logistic" } } };
    expect(await having(gpc, kernels)).toMatch(/multiple kernel learning.*penalised logistic regression/);
  });
});

it("labels the published protocol as optimistic in the finding and on each of its figures", async () => {
  const findings = findingsNamed("x");
  findings.results.models.combined.optimistic = true;
  const { html, figures } = await renderRunReport(findings);
  expect(between(html, "header")).toContain("Optimistic estimate");
  const stamped = Object.keys(figures).filter((name) => /optimistic/i.test(figures[name]));
  expect(stamped).toEqual(Object.keys(figures).filter((name) => /combined|comparison/.test(name)));
  expect(stamped).toContain("tree_combined.svg");
});

it("describes and cites what was run, and nothing else", async () => {
  const plain = await methods({});
  expect(plain).toContain("support vector machine (Cortes &amp; Vapnik, 1995) on a linear kernel, with C = 1.");
  expect(plain).not.toMatch(/tuned|ComBat|Guyon|Breiman|Besag/);
  const settings = {
    model: { type: "svm", kernel: "rbf", C: [1, 10] },
    select: [{ method: "rfe", step: ["50%", "5%"] }],
    harmonise: { by: "site" },
  };
  const models = { grey: modelOf(0.8, { procedure: { final: { tuned: true } } }) };
  expect(await methods({ sources: { grey: sourceOf(settings) }, models })).toMatch(
    /ComBat.*step = 50% then 5%.*Gaussian kernel, with C tuned over \{1, 10\}.*inner cross-validation.*References.*Guyon I.*Johnson WE/,
  );
});

it.each(["</script><x-evil onload='1'>", '"><x-evil a="', "]]>&amp;\u0000<!--", "__proto__", "../../x", "C:\\con.svg"])(
  "keeps %j as text",
  async (text) => {
    const tagsOf = (source) => source.match(/<[!/]?[\w-]+/g);
    const hostile = await renderRunReport(findingsNamed(text));
    const harmless = await renderRunReport(findingsNamed("w".repeat(text.length)));
    expect(tagsOf(hostile.html)).toEqual(tagsOf(harmless.html));
    expect(Object.values(hostile.figures).map(tagsOf)).toEqual(Object.values(harmless.figures).map(tagsOf));
    for (const name of Object.keys(hostile.figures)) expect(name).toMatch(/^[a-z][\w-]*\.svg$/);
    expect(hostile.html).not.toMatch(/NaN|undefined|\[object|\0/);
  },
);

it("gives figures distinct files where names differ only in case or punctuation", async () => {
  const names = ["a/b", "a:b", "A b"];
  const { figures } = await renderRunReport(
    findingsOf({ models: Object.fromEntries(names.map((source) => [source, modelOf(0.7, { source })])) }),
  );
  const files = Object.keys(figures).filter((name) => name.startsWith("roc_"));
  expect(new Set(files.map((name) => name.toLowerCase())).size).toBe(3);
});

it("carries no script without maps", async () => {
  const { html } = await renderRunReport(findingsOf());
  expect(html).not.toContain("<script");
  expect(html).toContain("not a medical device");
});

describe("relations", () => {
  const relation = { column: "score", measure: "prediction", people: 40, alternative: "two-sided", p_value: 0.02 };
  const renderText = async (fields) => {
    const grey = modelOf(0.8, { relations: [{ ...relation, reran_analysis: false, ...fields }] });
    return wordsOf((await renderRunReport(findingsOf({ models: { grey } }))).html);
  };

  it("show the adjusted effect, the tested statistic and the nuisance columns", async () => {
    const test = { test: "correlation", statistic: 0.4, t: 2.5, effect: 1.5, interval: [0.25, 2.75] };
    const text = await renderText({ ...test, adjusted_for: ["group", "age"] });
    expect(text).toContain("1.50 (0.250 to 2.75) per unit of score t = 2.50, partial r = 0.40 0.020");
    expect(text).toMatch(/score \(adjusted for group and age\) with robust standard errors.*Freedman D, Lane D/);
  });

  it("print no statistic for a level that could not be tested", async () => {
    const text = await renderText({ test: "correlation", statistic: 0, p_value: 1 });
    expect(text).toContain("not tested");
    expect(text).not.toContain("r = 0.00");
  });
});

it("gives the prevalence of the Brier score, and flags a pooled AUC", async () => {
  const grey = modelOf(0.8, {
    metrics: { balanced_accuracy: 0.8, auc: 0.8, brier: 0.1 },
    brier_prevalence: 0.015,
    auc_pooled: true,
  });
  const { html } = await renderRunReport(findingsOf({ models: { grey } }));
  expect(html).toMatch(/Pooled over folds.*at a prevalence of 1\.5%/s);
});

it("never shows a source's own p without its family-wise p", async () => {
  const models = {
    grey: modelOf(0.8, { p_value_familywise: 0.004 }),
    white: modelOf(0.7, { source: "white", p_value: 0.03, p_value_familywise: 0.06 }),
  };
  const text = wordsOf((await renderRunReport(findingsOf({ models }))).html);
  expect(text).toContain("70.0%, p = 0.030, family-wise p = 0.060");
  expect(text).toContain("across the sources, the family-wise p = 0.060");
  expect(text).toContain("minimum p-value across sources (Westfall");
});
