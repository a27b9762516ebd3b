import { expect, it } from "vitest";
import { modelOf, PROVENANCE } from "../../test/support/findings.ts";
import { renderGroupReport } from "./group.ts";

const member = (value, p_value) => ({ ...modelOf(0.7), value, folder: value, p_value });

function render(name, model, otherModels = {}) {
  const members = [member("a #1", 0.01), member("javascript:<b>", 0.4)];
  const { classes, metrics, intervals, p_value } = modelOf(0.7);
  const models = {
    [name]: { classes, metrics, intervals, p_value, null_distribution: [0.4, 0.5], members, ...model },
    ...otherModels,
  };
  return renderGroupReport({
    results: { ...PROVENANCE, kind: "each", task: "classification", target: "face", each: "id", models },
    maps: [],
  });
}

it("leads with the mean and its test, and counts the members that were significant", async () => {
  const { html } = await render("trials", {});
  expect(html).toMatch(
    /Averaged over 2 analyses.* 70\.0% .*chance is 50%.*better than chance \(p\s=\s0\.002\)\. Taken singly, 1 of 2 /,
  );
});

it("states chance for more than two classes", async () => {
  expect((await render("trials", { classes: ["a", "b", "c", "d"] })).html).toContain("chance is 25%");
});

it("links to each member's report by a relative path, whatever its name", async () => {
  const { html } = await render("trials", {});
  expect(html).toContain('href="./a%20%231/report.html"');
  expect(html).toContain('href="./javascript%3A%3Cb%3E/report.html">javascript:&lt;b&gt;<');
});

it("labels a combiner under the published protocol as optimistic, and claims no test that was not run", async () => {
  const { html, figures } = await render("combined", { p_value: null, null_distribution: [], optimistic: true });
  expect(html).toMatch(/Optimistic estimate:.*not tested against chance/);
  expect(Object.keys(figures)).toEqual(["members_combined.svg"]);
  expect(figures["members_combined.svg"]).toContain("Optimistic");
});

it("judges one of several models by its family-wise p, and gives no verdict without one", async () => {
  const other = { ...modelOf(0.6), null_distribution: [], members: [], p_value: 0.5, p_value_familywise: 0.7 };
  const corrected = await render("trials", { p_value: 0.03, p_value_familywise: 0.08 }, { other });
  expect(corrected.html).toMatch(/not clearly better than chance \(family-wise p\s=\s0\.080\).*Westfall/s);
  expect((await render("trials", {}, { other })).html).toMatch(/p\s=\s0\.002 is not corrected/);
});
