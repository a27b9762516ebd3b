import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { startChecksum } from "../../io/checksum.ts";
import { missingFile } from "../../io/files.ts";
import { listSome } from "../../io/suggest.ts";
import { pathIn } from "../document/document.ts";
import { asList } from "../document/fields.ts";
import { loadImageSource } from "../images/load.ts";
import type { ImageRow } from "../images/types.ts";
import { fillPattern, placeholders } from "../pattern.ts";
import type { Joined } from "./join.ts";
import type { FeatureLoader, FeatureRows, SourceRequest } from "./types.ts";

type Files = Omit<ImageRow, "subject">;

/** Equal for rows that have the same image files. */
export function imageIdentity(files: Files | undefined, position: number): string | number {
  return files?.images.every((image) => typeof image === "string") ? files.images.join() : position;
}

/** A path that stands whole in a table's cell may also be relative to that table, as those of `glm` are. */
function locate(
  { inputs, source }: SourceRequest,
  pattern: string,
  paths: (string | undefined)[],
): (string | undefined)[] {
  const from = (folder: string): (string | undefined)[] => paths.map((path) => path && pathIn({ folder }, path));
  const besideStudy = from(inputs.document.folder);
  const table = source.samples ?? inputs.study.samples;
  if (typeof table !== "string" || !/^\{[^{}]+\}$/.test(pattern)) return besideStudy;
  const found = (all: (string | undefined)[]): number => all.filter((path) => path && existsSync(path)).length;
  const besideTable = from(dirname(inputs.path(table)));
  return found(besideStudy) === 0 && found(besideTable) > 0 ? besideTable : besideStudy;
}

/** The files of each matched row that has them all, by its position. Undefined where a pattern is faulty. */
export function findImages(request: SourceRequest, { rows, matches }: Joined): Map<number, Files> | undefined {
  const { inputs, name, source, saved } = request;
  const { table } = rows;
  const positions = [...new Set(matches.flat())];

  const filesOf = (key: "images" | "mask", pattern: string): (string | undefined)[] | undefined => {
    const at = ["sources", name, key];
    const columns = placeholders(pattern);
    if (columns.filter((column) => !inputs.hasColumn(table, column, at)).length) return;
    const paths = locate(
      request,
      pattern,
      positions.map((position) => fillPattern(pattern, table, rows.indices[position])),
    );
    const absent = [...paths.keys()].filter((index) => !existsSync(paths[index] ?? ""));
    const isHopeless = absent.length === paths.length;
    if (absent.length && (source.missing !== "skip" || isHopeless)) {
      const named = absent.map(
        (index) => paths[index] ?? `none named on line ${rows.line(positions[index])} of ${table.file}`,
      );
      const files = [...new Set(named)];
      const message =
        files.length > 1
          ? `${files.length} files do not exist: ${listSome(files, 5)}.`
          : `A file does not exist: ${files[0]}.`;
      const first = paths[absent[0]];
      const hint = pattern.includes("*")
        ? "A path takes {column}, not *, so that each image is tied to its row."
        : first && missingFile(first).remedy;
      const remedy = isHopeless ? hint : "Add them, or state `missing: skip` to keep these people without this source.";
      inputs.refuse(at, "missing-file", message, remedy);
    }
    const gone = new Set(absent);
    return paths.map((path, index) => (gone.has(index) ? undefined : path));
  };

  const patterns = asList(source.images);
  const parts = patterns.map((pattern) => filesOf("images", pattern));
  const masks = typeof source.mask === "string" && !saved ? filesOf("mask", source.mask) : null;
  if (masks === undefined || parts.includes(undefined)) return;
  const found = new Map<number, Files>();
  positions.forEach((position, index) => {
    const row = rows.indices[position];
    const paths = parts.map((part) => part?.[index]).filter((path) => path !== undefined);
    if (paths.length < parts.length || (masks && !masks[index])) return;
    const images = paths.map((path, part) =>
      placeholders(patterns[part]).length ? path : { path, index: row, count: table.length },
    );
    found.set(position, {
      images: source.volumes ? [source.volumes[row]] : images,
      mask: saved ? undefined : (masks?.[index] ?? source.mask),
    });
  });
  return found;
}

export function prepareImages(
  request: SourceRequest,
  { owners, means }: FeatureRows,
  files: readonly Files[],
): FeatureLoader | undefined {
  const { inputs, name, source, subject, saved } = request;
  const key = `sources.${name}`;
  const layout = saved?.layout.kind === "image" ? saved.layout : undefined;
  if (layout && layout.parts.length !== files[0].images.length) {
    const message = `The model joins ${layout.parts.length} images for this source, and this study ${files[0].images.length}.`;
    return inputs.refuse(["sources", name, "images"], "wrong-source", message);
  }
  const smooth = (saved ?? source).smooth || undefined;
  if (saved && source.smooth !== undefined && source.smooth !== (smooth ?? 0)) {
    const message = `The model was trained with \`smooth: ${smooth ?? 0}\`, and smooths new images likewise.`;
    return inputs.refuse(["sources", name, "smooth"], "wrong-source", message, "Remove this key.");
  }
  const rows = files.map((own, row) => ({ ...own, subject: subject.levels?.[subject.values[owners[row]]] ?? "" }));
  return async (options) => {
    const loaded = await loadImageSource(
      { key, name, rows, means, smooth, resample: source.resample, layout },
      options,
    );
    for (const note of loaded.notes) inputs.notes.add(note);
    inputs.recordFiles(loaded.checksums);
    const inMemory = [...(source.volumes ?? []), ...(typeof source.mask === "object" ? [source.mask] : [])];
    const checksum = startChecksum();
    for (const { grid, data } of inMemory) for (const part of [JSON.stringify(grid), data]) checksum.add(part);
    if (inMemory.length) inputs.record(key, checksum.finish());
    const { features, hasMissingValues, voxelsLost, peaks } = loaded;
    return {
      features,
      layout: loaded.layout,
      hasMissingValues,
      facts: { imputedValues: 0, smooth, voxelsLost, peaks },
    };
  };
}
