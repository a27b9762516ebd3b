import { DRAG_MODE, MULTIPLANAR_TYPE, Niivue, SHOW_RENDER } from "@niivue/niivue";
import { invert, type Point, transform } from "../../image/affine.ts";
import type { Grid } from "../../image/types.ts";
import { type Colour, GREYS, LIGHTEST_GREY, NEGATIVE, POSITIVE, STRONGEST } from "../brain/colours.ts";
import type { PackedLayer, PackedOverlay } from "../brain/viewer-data.ts";
import { unpack } from "./volumes.ts";

export interface Viewer {
  show(overlay: PackedOverlay | null): Promise<void>;
  moveTo(millimetres: Point): void;
  /** Hides the codes of smaller absolute value. */
  cutAt(code: number): void;
}

function addScale(niivue: Niivue, name: string, [from, to]: [Colour, Colour]): void {
  const [R, G, B] = from.map((start, channel) => [start, start, to[channel]]);
  niivue.addColormap(name, { R, G, B, A: [0, 255, 255], I: [0, 1, 255] });
}

function containsPoint({ affine, shape }: Grid, millimetres: Point): boolean {
  return transform(invert(affine), millimetres).every((index, axis) => index >= -0.5 && index < shape[axis] - 0.5);
}

/** `onMove` gets the crosshair's place, and the overlay's code there. */
export async function createViewer(
  canvas: HTMLCanvasElement,
  background: PackedLayer,
  onMove: (millimetres: Point, code: number) => void,
): Promise<Viewer> {
  const niivue = new Niivue({
    backColor: [0, 0, 0, 1],
    crosshairColor: [1, 1, 1, 0.6],
    crosshairWidth: 1.4,
    crosshairWidthUnit: "mm",
    crosshairGap: 5,
    fontColor: [1, 1, 1, 1],
    fontMinPx: 14,
    dragMode: DRAG_MODE.none,
    dragAndDropEnabled: false,
    isNearestInterpolation: true,
    isRadiologicalConvention: false,
    showAllOrientationMarkers: true,
    multiplanarLayout: MULTIPLANAR_TYPE.AUTO,
    multiplanarShowRender: SHOW_RENDER.NEVER,
    multiplanarPadPixels: 20,
    scrollRequiresFocus: true,
    loadingText: "",
  });
  await niivue.attachToCanvas(canvas, false);
  addScale(niivue, "positive", POSITIVE);
  addScale(niivue, "negative", NEGATIVE);
  let overlayGrid: Grid | undefined;
  niivue.onLocationChange = (location) => {
    const { mm, values } = location as { mm: Point; values: { value: number }[] };
    const position: Point = [mm[0], mm[1], mm[2]];
    // Outside a volume, NiiVue reports the value of the nearest voxel on its edge.
    onMove(position, overlayGrid && containsPoint(overlayGrid, position) ? (values[1]?.value ?? 0) : 0);
  };
  const grey = await unpack(background, "background");
  niivue.addVolume(Object.assign(grey, { cal_min: 0, cal_max: ((GREYS - 1) * 255) / LIGHTEST_GREY }));

  function moveTo(millimetres: Point): void {
    niivue.scene.crosshairPos = niivue.mm2frac(millimetres, 0, true);
    niivue.drawScene();
    niivue.createOnLocationChange();
  }

  /** NiiVue's scale from zero, transparent below `cal_min`, keeps each code's colour as the cut moves. */
  const scaleFrom = (code: number): object => ({ colormapType: 1, cal_min: code - 0.5, cal_max: STRONGEST });

  return {
    moveTo,
    async show(overlay) {
      const volume = overlay && (await unpack(overlay, "map"));
      if (niivue.volumes.length > 1) niivue.removeVolumeByIndex(1);
      overlayGrid = overlay?.grid;
      if (!volume) return niivue.createOnLocationChange();
      niivue.addVolume(Object.assign(volume, { colormap: "positive", colormapNegative: "negative" }, scaleFrom(1)));
      moveTo(overlay.focus);
    },
    cutAt(code) {
      if (niivue.volumes.length < 2) return;
      Object.assign(niivue.volumes[1], scaleFrom(code));
      niivue.updateGLVolume();
    },
  };
}
