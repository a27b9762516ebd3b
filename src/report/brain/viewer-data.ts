import { promisify } from "node:util";
import { constants, deflate } from "node:zlib";
import type { Point } from "../../image/affine.ts";
import type { Grid } from "../../image/types.ts";
import type { Overlay } from "./layers.ts";
import type { Layer } from "./sparse.ts";

export interface PackedLayer {
  grid: Grid;
  /** Deflated, in base 64. */
  codes: string;
}

export interface PackedOverlay extends PackedLayer {
  threshold: number;
  largest: number;
  focus: Point;
}

/** What the page hands to its viewer. */
export interface ViewerData {
  background: PackedLayer;
  /** One for each map: null where nothing reaches its threshold. */
  overlays: (PackedOverlay | null)[];
}

/** The codes are runs of zeros between noisy values, so matching runs alone is as small and much faster. */
async function pack({ grid, codes }: Layer): Promise<PackedLayer> {
  const deflated = await promisify(deflate)(codes, { strategy: constants.Z_RLE, chunkSize: 1 << 20 });
  return { grid, codes: deflated.toString("base64") };
}

async function packOverlay(overlay: Overlay): Promise<PackedOverlay> {
  const { threshold, largest, focus } = overlay;
  return { ...(await pack(overlay)), threshold, largest, focus };
}

export async function viewerData(background: Layer, overlays: (Overlay | undefined)[]): Promise<ViewerData> {
  const [packed, packedOverlays] = await Promise.all([
    pack(background),
    Promise.all(overlays.map((overlay) => (overlay ? packOverlay(overlay) : null))),
  ]);
  return { background: packed, overlays: packedOverlays };
}
