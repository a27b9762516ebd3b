import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { encodeNifti } from "../../src/io/nifti/write.ts";
import { stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import { renderRunReport } from "../../src/report/index.ts";
import { brainfold, temporaryFolder } from "../support/cli.ts";
import { blobAt, findingsNamed, findingsOf, GRIDS, headAt, mapOf, volumeOf } from "../support/findings.ts";
import { crosshairReaches, open, overflowsSideways, PHONE, pixelsOf } from "./page.ts";

vi.mock("../../src/report/brain/viewer-script.ts", async () => {
  const { readFile } = await import("node:fs/promises");
  return { readViewerScript: () => readFile(`${process.env.BRAINFOLD_DIST ?? "dist"}/viewer.js`, "utf8") };
});

async function saved(findings) {
  const { html, figures } = await renderRunReport(findings);
  const file = join(temporaryFolder(), "report.html");
  writeFileSync(file, html);
  return { file, figures };
}

/** A simulated study in which patients have more signal on the left, and less at the mirrored place. */
async function plantedStudy(grid) {
  const folder = temporaryFolder();
  const random = stream(1, "planted");
  const rows = ["participant_id\tgroup"];
  mkdirSync(join(folder, "images"));
  for (let i = 0; i < 12; i++) {
    const effect = (place) => (i % 2) * (blobAt([-32, -8, 8])(place) - 0.7 * blobAt([32, -8, 8])(place));
    const volume = volumeOf(
      grid,
      (place) => headAt(place) && 2 + headAt(place) + effect(place) + 0.01 * random.normal(),
    );
    writeFileSync(join(folder, "images", `s${i}.nii.gz`), await encodeNifti(volume));
    rows.push(`s${i}\t${i % 2 ? "patient" : "control"}`);
  }
  writeFileSync(join(folder, "samples.tsv"), rows.join("\n"));
  const sources = { grey: { images: "images/{participant_id}.nii.gz" } };
  writeFileSync(
    join(folder, "study.yaml"),
    JSON.stringify({ samples: "samples.tsv", target: "group", positive: "patient", sources, permutations: 0 }),
  );
  return folder;
}

const across = (pixels) => mean(pixels.map(([x]) => x));

it.each(Object.keys(GRIDS))(
  "an effect planted on the left of %s images is tabulated and shown on the left",
  async (order) => {
    const folder = await plantedStudy(GRIDS[order]);
    expect(await brainfold(["run", "study.yaml", "--out", "out"], { cwd: folder })).toMatchObject({ status: 0 });
    const page = await open(join(folder, "out", "report.html"));
    const panel = page.locator(".map:not(.away)");
    const strongest = await panel.locator("tbody tr").first().locator("td").allTextContents();
    expect(strongest.slice(0, 2)).toEqual(["−32, −8, 8", "left"]);

    // The middle of the top row is the coronal slice.
    const figure = panel.locator("svg").first();
    const drawn = await pixelsOf(page, figure);
    const coronal = (pixels) => pixels.filter(([x, y]) => x > 0.37 && x < 0.68 && y < 0.45);
    const { x, width } = await figure.boundingBox();
    const label = async (letter) =>
      ((await figure.getByText(letter, { exact: true }).first().boundingBox()).x - x) / width;
    const [warm, cool] = [across(coronal(drawn.warm)), across(coronal(drawn.cool))];
    expect(Math.abs(warm - (await label("L")))).toBeLessThan(0.05);
    expect(Math.abs(cool - (await label("R")))).toBeLessThan(0.05);
    expect(warm).toBeLessThan(cool);

    // Through the right-hand peak, the sagittal view holds no warm voxel, so the leftmost colour must be the axial view's.
    await panel.locator(".peak").nth(1).click();
    await crosshairReaches(page, panel.locator(".peak").nth(1));
    const canvas = page.locator("#map-canvas");
    const viewed = await pixelsOf(page, canvas);
    const leftmost = viewed.warm.toSorted((a, b) => a[0] - b[0])[3];
    expect(leftmost[0]).toBeLessThan(Math.min(...viewed.cool.map(([x]) => x)));
    const box = await canvas.boundingBox();
    await canvas.click({ position: { x: leftmost[0] * box.width + 4, y: leftmost[1] * box.height } });
    await page.locator("#position", { hasText: /^x = −\d+.*about \d/ }).waitFor();
  },
);

it("the viewer changes map, and its threshold hides the weaker voxels", async () => {
  const maps = [
    mapOf(GRIDS.RAS, blobAt([-32, 0, 8])),
    mapOf(GRIDS.LAS, (place) => -blobAt([20, -32, 0])(place), "white"),
  ];
  const page = await open((await saved(findingsOf({}, { maps, background: volumeOf(GRIDS.SLA, headAt) }))).file);
  const canvas = page.locator("#map-canvas");
  await page.selectOption("#map-chooser", "grey_weight");
  await page.locator("#position", { hasText: "x = −32, y = 0, z = 8 mm · about 1.00" }).waitFor();
  await page.selectOption("#map-chooser", "white_weight");
  await page.locator("#position", { hasText: "x = 20, y = −32, z = 0 mm · about −1.00" }).waitFor();
  const before = await pixelsOf(page, canvas);
  expect(before.warm).toEqual([]);
  await page.locator("#map-cut").fill("70");
  const after = await pixelsOf(page, canvas);
  expect(after.cool.length).toBeGreaterThan(0);
  expect(after.cool.length).toBeLessThan(before.cool.length / 2);
});

it("the viewer shows no value beyond the edge of a map", async () => {
  // The slab ends at z = 8 mm, in the middle of the blob.
  const maps = [mapOf({ ...GRIDS.RAS, shape: [31, 37, 13] }, blobAt([-32, 0, 8]))];
  const page = await open((await saved(findingsOf({}, { maps, background: volumeOf(GRIDS.RAS, headAt) }))).file);
  await page.locator(".map .peak").first().click();
  await page.locator("#position", { hasText: "z = 8 mm · about 1.00" }).waitFor();
  await page.locator("#map-canvas").press("Control+u");
  await page.locator("#position", { hasText: "z = 12 mm · below the threshold" }).waitFor();
});

it.each([{ webgl: false }, { javaScriptEnabled: false }])("slices and clusters are shown with %j", async (options) => {
  const page = await open((await saved(findingsNamed("grey"))).file, options);
  expect(await page.locator(".map svg image").first().isVisible()).toBe(true);
  expect(await page.locator(".map .peak").isVisible()).toBe(true);
  expect(await page.locator("#map-canvas").isVisible()).toBe(false);
});

it("hostile and very long names stay text, in the page and in well-formed figures", async () => {
  const text = `</script><img src=x onerror=alert(1)>"'&${"long".repeat(30)}`;
  const { file, figures } = await saved(findingsNamed(text));
  const page = await open(file, { webgl: false, viewport: PHONE });
  expect(await page.locator("h1").textContent()).toBe(text);
  expect(await page.locator("img").count()).toBe(0);
  expect(await overflowsSideways(page)).toBe(false);
  const malformed = await page.evaluate(
    (all) => all.filter((svg) => new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("parsererror")),
    Object.values(figures),
  );
  expect(malformed).toEqual([]);
});

it("printing shows every map and every folded model", async () => {
  const findings = findingsNamed("grey");
  findings.maps.push(mapOf(GRIDS.RAS, blobAt([0, 0, 0]), "white"));
  const page = await open((await saved(findings)).file, { webgl: false });
  const visible = (selector) =>
    page.locator(selector).evaluateAll((all) => all.filter((one) => one.checkVisibility()).length);
  expect([await visible(".map"), await visible("details .scores")]).toEqual([1, 0]);
  await page.emulateMedia({ media: "print" });
  expect([await visible(".map"), await visible("details .scores")]).toEqual([2, 1]);
});
