import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scenarios } from "../../src/simulate/scenarios.ts";
import { library, temporaryFolder } from "../support/cli.ts";
import { crosshairReaches, open, overflowsSideways, PHONE, pixelsOf } from "./page.ts";
import { expectRecovery } from "./planted.ts";

it.each(Object.keys(scenarios))(
  "the %s recipe recovers what is planted, its report opens from disk, and its viewer follows the clusters",
  async (name) => {
    const out = temporaryFolder();
    await expectRecovery(name, await (await library()).demo(name, { out }), out);
    const page = await open(join(out, "report.html"));
    expect(await page.locator("h1").textContent()).toContain("simulated");
    expect(await page.locator(".finding").textContent()).toMatch(/95% CI.*p\s[=<]/);
    expect(await page.locator("main").textContent()).not.toMatch(/\bNaN\b|undefined|\[object/);

    if (readdirSync(out).includes("maps")) {
      const canvas = page.locator("#map-canvas");
      const peaks = page.locator(".map:not(.away) .peak");
      await canvas.scrollIntoViewIfNeeded();
      await crosshairReaches(page, peaks.first());
      const { warm, cool, grey } = await pixelsOf(page, canvas);
      expect(grey.length).toBeGreaterThan(1000);
      expect(warm.length + cool.length).toBeGreaterThan(5);
      // Moved away first, since a map may have only one cluster.
      const start = await page.locator("#position").textContent();
      await canvas.click();
      expect(await page.locator("#position").textContent()).not.toBe(start);
      await peaks.last().click();
      await crosshairReaches(page, peaks.last());
    }

    await page.setViewportSize(PHONE);
    await page.locator("details").evaluateAll((all) => all.map((details) => details.toggleAttribute("open", true)));
    expect(await overflowsSideways(page)).toBe(false);
  },
);
