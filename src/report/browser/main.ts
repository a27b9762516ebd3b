/** Runs in the report. Without it, every map is listed with its slices and tables. */
import type { Point } from "../../image/affine.ts";
import { STRONGEST } from "../brain/colours.ts";
import type { ViewerData } from "../brain/viewer-data.ts";
import { coordinate, significant } from "../format.ts";
import { createViewer, type Viewer } from "./viewer.ts";

const element = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;

const data: ViewerData = JSON.parse(element("viewer-data").textContent ?? "");
const chooser = element<HTMLSelectElement>("map-chooser");
const slider = element<HTMLInputElement>("map-cut");
const canvas = element<HTMLCanvasElement>("map-canvas");
const panels = [...document.querySelectorAll(".map")];

function valueText(code: number): string {
  const overlay = data.overlays[chooser.selectedIndex];
  if (!overlay) return "";
  const { threshold, largest } = overlay;
  return significant(Math.sign(code) * (threshold + ((Math.abs(code) - 1) / (STRONGEST - 1)) * (largest - threshold)));
}

function showPosition(millimetres: Point, code: number): void {
  const place = millimetres.map((value, axis) => `${"xyz"[axis]} = ${coordinate(value)}`).join(", ");
  element("position").textContent = `${place} mm · ${code ? `about ${valueText(code)}` : "below the threshold"}`;
}

let viewer: Promise<Viewer> | undefined;

/** Starts the viewer on first use, and keeps its steps in order. */
function withViewer(step: (ready: Viewer) => unknown): void {
  viewer = (viewer ?? createViewer(canvas, data.background, showPosition)).then(async (ready) => {
    await step(ready);
    return ready;
  });
}

function showPanel(): void {
  for (const [i, panel] of panels.entries()) panel.classList.toggle("away", i !== chooser.selectedIndex);
}

function showOverlay(): void {
  slider.value = "1";
  element("map-cut-value").textContent = valueText(1);
  withViewer((ready) => ready.show(data.overlays[chooser.selectedIndex]));
}

function goToCluster({ target }: Event): void {
  const row = (target as Element).closest("tr");
  const peak = row?.querySelector<HTMLElement>(".peak")?.dataset.mm;
  if (!row || !peak) return;
  document.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  if (!viewer) showOverlay();
  withViewer((ready) => ready.moveTo(JSON.parse(peak)));
  canvas.scrollIntoView({ block: "nearest" });
}

function connectViewer(): void {
  chooser.addEventListener("change", showOverlay);
  slider.addEventListener("input", () => {
    element("map-cut-value").textContent = valueText(slider.valueAsNumber);
  });
  slider.addEventListener("change", () => withViewer((ready) => ready.cutAt(slider.valueAsNumber)));
  for (const panel of panels) {
    panel.classList.add("live");
    panel.addEventListener("click", goToCluster);
  }
  new IntersectionObserver((entries) => {
    if (!viewer && entries.some(({ isIntersecting }) => isIntersecting)) showOverlay();
  }).observe(canvas);
}

element("viewer").hidden = false;
chooser.addEventListener("change", showPanel);
showPanel();
if (document.createElement("canvas").getContext("webgl2")) connectViewer();
else for (const part of document.querySelectorAll(".needs-webgl")) part.remove();
