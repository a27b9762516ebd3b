import { AXES } from "../../image/affine.ts";
import { sum } from "../../numeric/vector.ts";
import { type Bounds, boundsOf, union } from "../brain/bounds.ts";
import { GREYS, LIGHTEST_GREY, NEGATIVE, POSITIVE, STRONGEST } from "../brain/colours.ts";
import type { Overlay } from "../brain/layers.ts";
import { type Cut, pictureAxes, slice } from "../brain/slice.ts";
import type { Layer } from "../brain/sparse.ts";
import { box, type Drawing, shorten, text } from "../charts/drawing.ts";
import { blend, type Frame, image, paletteOf } from "../charts/png.ts";
import { coordinate, significant } from "../format.ts";
import type { Content } from "../markup.ts";

const WIDTH = 518;
const GAP = 10;
const OVERVIEW_SLICES = 5;
const WHITE = { fill: "#fff" };

const GREY_PALETTE = paletteOf(GREYS, (code) =>
  blend([0, 0, 0], [LIGHTEST_GREY, LIGHTEST_GREY, LIGHTEST_GREY], code / (GREYS - 1)),
);
const OVERLAY_PALETTE = paletteOf(256, (code) =>
  code <= STRONGEST ? blend(...POSITIVE, code / STRONGEST) : blend(...NEGATIVE, Math.min(1, (256 - code) / STRONGEST)),
);

interface Backdrop {
  background: Layer;
  /** Slices of the background that were drawn before, since a report's maps share most of them. */
  drawn: Map<string, Content>;
}

interface Scene extends Backdrop {
  overlay: Overlay;
  view: Bounds;
}

function tile({ background, drawn, overlay, view }: Scene, cut: Cut, frame: Frame): Content {
  const [across, up] = pictureAxes(cut);
  const scale = frame.width / (view.high[across] - view.low[across]);
  const frameOf = ({ grid }: Layer): Frame => {
    const { low, high } = boundsOf(grid);
    return {
      x: frame.x + scale * (low[across] - view.low[across]),
      y: frame.y + scale * (view.high[up] - high[up]),
      width: scale * (high[across] - low[across]),
      height: scale * (high[up] - low[up]),
    };
  };
  const key = JSON.stringify([cut, frameOf(background)]);
  const under = drawn.getOrInsertComputed(key, () =>
    image(slice(background, cut), GREY_PALETTE, frameOf(background), true),
  );
  return [under, image(slice(overlay, cut), OVERLAY_PALETTE, frameOf(overlay))];
}

/** Cuts side by side at one scale, each above its coordinate. */
function strip(scene: Scene, cuts: Cut[], top: number): { body: Content; bottom: number } {
  const sides = cuts.map((cut) => pictureAxes(cut).map((axis) => scene.view.high[axis] - scene.view.low[axis]));
  const tallest = Math.max(...sides.map(([, up]) => up));
  const allAcross = sum(sides.map(([across]) => across));
  const scale = Math.min((WIDTH - GAP * (cuts.length + 1)) / allAcross, 220 / tallest);
  const gap = (WIDTH - scale * allAcross) / (cuts.length + 1);
  const bottom = top + scale * tallest;
  let end = 0;
  const body = cuts.map((cut, i) => {
    const [width, height] = sides[i].map((side) => scale * side);
    const [left, right] = cut.axis === 0 ? "PA" : "LR";
    end += gap + width;
    return [
      tile(scene, cut, { x: end - width, y: (top + bottom - height) / 2, width, height }),
      text(end - 0.82 * width, top - 2, left, { ...WHITE, bold: true }),
      text(end - 0.18 * width, top - 2, right, { ...WHITE, bold: true }),
      text(end - width / 2, bottom + 10, `${"xyz"[cut.axis]} = ${coordinate(cut.at)} mm`, WHITE),
    ];
  });
  return { body, bottom: bottom + 24 };
}

function colourBars({ threshold, largest, hasNegative, hasPositive }: Overlay, top: number): Content {
  const signs = [...(hasNegative ? [-1] : []), ...(hasPositive ? [1] : [])];
  const width = 170;
  return signs.map((sign, i) => {
    const x = WIDTH / 2 + (i - (signs.length - 1) / 2) * (width + 24) - width / 2;
    const pixels = Uint8Array.from({ length: STRONGEST }, (_, step) => (sign > 0 ? step + 1 : step - STRONGEST));
    const [from, to] = sign > 0 ? [threshold, largest] : [-largest, -threshold];
    return [
      image({ columns: STRONGEST, rows: 1, pixels }, OVERLAY_PALETTE, { x, y: top, width, height: 9 }),
      text(x, top + 19, significant(from), { ...WHITE, anchor: "start" }),
      text(x + width, top + 19, significant(to), { ...WHITE, anchor: "end" }),
    ];
  });
}

/** Three planes through the overlay's focus, above evenly spaced axial slices. `quantity` labels the colours. */
export function brainSlices({ background, drawn }: Backdrop, overlay: Overlay, quantity: string): Drawing {
  const view = union([boundsOf(background.grid), boundsOf(overlay.grid)]);
  const scene = { background, drawn, overlay, view };
  const throughFocus = AXES.map((axis) => ({ axis, at: overlay.focus[axis] }));
  const overview = Array.from({ length: OVERVIEW_SLICES }, (_, i) => ({
    axis: 2,
    at: Math.round(view.low[2] + ((i + 1.5) / (OVERVIEW_SLICES + 2)) * (view.high[2] - view.low[2])),
  }));
  const upper = strip(scene, throughFocus, 16);
  const lower = strip(scene, overview, upper.bottom + 16);
  const height = Math.ceil(lower.bottom + 56);
  const body = [
    box(0, 0, WIDTH, height, "#000"),
    upper.body,
    lower.body,
    colourBars(overlay, lower.bottom + 6),
    text(WIDTH / 2, height - 14, shorten(quantity, WIDTH), WHITE),
  ];
  return { width: WIDTH, height, body };
}
