import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";

const LAPTOP = { width: 1200, height: 800 };
export const PHONE = { width: 375, height: 700 };

let browser: Browser;
let complaints = [];

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
});

afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  const seen = complaints;
  complaints = [];
  expect(seen).toEqual([]);
});

afterAll(() => browser?.close());

/** Opens a file. Any error, dialogue or request for anything else fails the test. */
export async function open(file, { webgl = true, ...options } = {}) {
  const page = await browser.newPage({ viewport: LAPTOP, offline: true, ...options });
  const address = pathToFileURL(file).href;
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) complaints.push(request.url());
  });
  if (!webgl)
    await page.addInitScript(
      "HTMLCanvasElement.prototype.getContext = ((get) => function (kind) { return kind === '2d' ? get.call(this, kind) : null; })(HTMLCanvasElement.prototype.getContext)",
    );
  await page.goto(address);
  return page;
}

/** Waits until the viewer's crosshair is at the peak that a cluster's button shows. */
export async function crosshairReaches(page, button) {
  const [x, y, z] = (await button.textContent()).split(", ");
  await page.locator("#position", { hasText: `x = ${x}, y = ${y}, z = ${z} mm · about` }).waitFor();
}

/** What is on screen in an element: where its pixels are warm, cool or grey, as shares of its width and height. */
export async function pixelsOf(page, locator) {
  const png = (await locator.screenshot()).toString("base64");
  return page.evaluate(async (base64) => {
    const picture = new Image();
    picture.src = `data:image/png;base64,${base64}`;
    await picture.decode();
    const { width, height } = picture;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(picture, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const found = { warm: [], cool: [], grey: [] };
    for (let y = 0; y < height; y += 3) {
      for (let x = 0; x < width; x += 3) {
        const [red, , blue] = data.subarray(4 * (y * width + x));
        const kind = red > blue + 120 ? "warm" : blue > red + 110 ? "cool" : red === blue && red > 30 && "grey";
        if (kind) found[kind].push([x / width, y / height]);
      }
    }
    return found;
  }, png);
}

export const overflowsSideways = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth);
