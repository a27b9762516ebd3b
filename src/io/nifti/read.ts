import { existsSync } from "node:fs";
import { sameGrid, voxelCount } from "../../image/grid.ts";
import type { Volume } from "../../image/types.ts";
import { checksumOfFile, startChecksum } from "../checksum.ts";
import { checkLength, contents, inspect, peek, pieces } from "./bytes.ts";
import { HEADER_BYTES } from "./fields.ts";
import { type ImageHeader, parseHeader } from "./header.ts";
import { readVolumeAffines } from "./mat-file.ts";
import { refuse, refuseDamaged } from "./refusal.ts";
import { bytesPerValue, createDecoder, type Floats, isFloat32 } from "./values.ts";

export interface Image<Values = Float32Array> extends ImageHeader {
  /**
   * The scaled values of each volume in turn, in bounded memory. An array may be changed, and lasts only until the
   * next one is asked for. A damaged file may be refused as late as the end.
   */
  volumes(): AsyncGenerator<Values>;
  /** By path, once `volumes` has run to its end. A pair has two. */
  checksums: Record<string, string>;
}

const PAIR_ENDING = /\.(hdr|img)(\.gz)?$/i;

/** The file of the same name with another ending, compressed or not. */
function beside(path: string, ending: string): string | undefined {
  const [, own, packed = ""] = PAIR_ENDING.exec(path) ?? [];
  if (own.toLowerCase() === ending) return path;
  const stem = path.replace(PAIR_ENDING, `.${own === own.toLowerCase() ? ending : ending.toUpperCase()}`);
  return [stem + packed, stem, `${stem}.gz`].find(existsSync);
}

function otherHalf(path: string, ending: "hdr" | "img"): string {
  if (!PAIR_ENDING.test(path)) refuseDamaged(path, "The header is that of a .hdr/.img pair, but the name is not.");
  return (
    beside(path, ending) ?? refuse(path, "image-half-missing", `The .${ending} file that belongs to it is missing.`)
  );
}

/** For a NIfTI image, SPM ignores a `.mat` file with one matrix, and lets one with several override the header. */
async function checkVolumeAffines(path: string, { grid, volumeCount }: ImageHeader): Promise<void> {
  const matFile = path.replace(/(\.(nii|hdr|img))?(\.gz)?$/i, ".mat");
  const affines = existsSync(matFile) ? await readVolumeAffines(matFile) : [];
  const index = affines.slice(0, volumeCount).findIndex((affine) => affine && !sameGrid(grid, { ...grid, affine }));
  if (affines.length < 2 || index < 0) return;
  const message = `${matFile} gives volume ${index + 1} another orientation than the header does, as SPM's realignment does before reslicing.`;
  refuse(
    path,
    "image-mat-file",
    message,
    "Use the resliced or normalised series. If the .mat file is stale, move it away.",
  );
}

async function headerOf(path: string): Promise<{ header: ImageHeader; headerPath: string; headerBytes: Buffer }> {
  const named = await inspect(path);
  const stored = /\.img(\.gz)?$/i.test(path) ? await inspect(otherHalf(path, "hdr")) : named;
  const headerBytes = peek(stored, HEADER_BYTES[2]);
  const header = parseHeader(headerBytes, stored.path);
  const transform = header.format === "Analyze" && PAIR_ENDING.test(path) && beside(path, "mat");
  if (transform) {
    const message = `Its orientation is in ${transform}, which Brainfold does not read.`;
    refuse(path, "image-mat-file", message, "Convert the image to NIfTI with SPM or nibabel, which apply that file.");
  }
  await checkVolumeAffines(path, header);
  return { header, headerPath: stored.path, headerBytes };
}

export async function readImageHeader(path: string): Promise<ImageHeader> {
  return (await headerOf(path)).header;
}

/** The header is parsed before the file is hashed, so the hashed bytes must start with the same header. */
function checkHeaderUnchanged(path: string, parsed: Buffer, hashed: Buffer): void {
  const length = Math.min(parsed.length, hashed.length, HEADER_BYTES[2]);
  if (parsed.compare(hashed, 0, length, 0, length) !== 0)
    refuse(path, "file-changed", "The file changed while it was being read.", "Run the command again.");
}

async function openImage<Values extends Floats>(
  path: string,
  ValueArray: new (length: number) => Values,
): Promise<Image<Values>> {
  const { header, headerPath, headerBytes } = await headerOf(path);
  const stored = await inspect(header.isPair ? otherHalf(path, "img") : headerPath, header.isPair);
  const size = voxelCount(header.grid) * bytesPerValue(header.encoding);
  const length = header.offset + size * header.volumeCount;
  checkLength(stored, length);
  const checksums: Record<string, string> = {};
  async function* volumes(): AsyncGenerator<Values> {
    const checksum = startChecksum();
    const decode = createDecoder(header.encoding, ValueArray);
    const cut = { skip: header.offset, size, count: header.volumeCount };
    let isHeaderPending = !header.isPair;
    async function* readChunks(): AsyncGenerator<Buffer> {
      for await (const chunk of contents(stored, length, checksum)) {
        if (isHeaderPending) checkHeaderUnchanged(headerPath, headerBytes, chunk);
        isHeaderPending = false;
        yield chunk;
      }
    }
    for await (const bytes of pieces(readChunks(), cut)) yield decode(bytes);
    if (header.isPair) {
      checksums[headerPath] = await checksumOfFile(headerPath);
      checkHeaderUnchanged(headerPath, headerBytes, peek(await inspect(headerPath), HEADER_BYTES[2]));
    }
    checksums[stored.path] = checksum.finish();
  }
  return { ...header, volumes, checksums };
}

/** Opens a NIfTI-1, NIfTI-2 or Analyze image, of one volume or many. Either file of a pair names it. */
export const readImage = (path: string): Promise<Image> => openImage(path, Float32Array);

async function readOnlyVolume<Values extends Floats>(image: Image<Values>, path: string): Promise<Values> {
  if (image.volumeCount > 1)
    refuse(path, "image-volumes", `It holds ${image.volumeCount} volumes, where one is needed.`);
  const [data] = await Array.fromAsync(image.volumes(), (values) => values.slice() as Values);
  return data;
}

/** An image that must hold exactly one volume. Its checksums are added to `checksums`. */
export async function readVolume(path: string, checksums: Record<string, string> = {}): Promise<Volume> {
  const image = await readImage(path);
  const data = await readOnlyVolume(image, path);
  Object.assign(checksums, image.checksums);
  return { grid: image.grid, data };
}

/** One volume, in float64 where its data type can hold integers beyond 2^24, which float32 would round. */
export async function readExactVolume(
  path: string,
  checksums: Record<string, string> = {},
): Promise<ImageHeader & { data: Floats }> {
  const { encoding } = await readImageHeader(path);
  const fitsFloat32 = isFloat32(encoding) || bytesPerValue(encoding) < 4;
  const image = await openImage<Floats>(path, fitsFloat32 ? Float32Array : Float64Array);
  const data = await readOnlyVolume(image, path);
  Object.assign(checksums, image.checksums);
  return { ...image, data };
}
