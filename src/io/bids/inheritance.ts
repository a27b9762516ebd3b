import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { listFolder } from "../files.ts";
import { describes, type Entities, parseName } from "./names.ts";

interface Described {
  path: string;
  entities: Entities;
}

/** Finds the files that describe an image. Each folder is listed once, since a root may hold thousands of people. */
export class Inheritance {
  private readonly listings = new Map<string, Described[]>();

  /** The files that apply to data in `folder`, a path below `root`, from the most general to the most particular. */
  applicable(root: string, folder: string, data: Entities, ending: string): string[] {
    const steps = folder.split(sep);
    return [root, ...steps.map((_, depth) => join(root, ...steps.slice(0, depth + 1)))]
      .flatMap((level) => this.listing(level, ending))
      .filter(({ entities }) => describes(entities, data))
      .map(({ path }) => path);
  }

  /** The JSON files that describe a BOLD image: those that it inherits, if it lies in a BIDS data set, and its own. */
  sidecarsOf(image: string): string[] {
    const [folder, name] = [dirname(resolve(image)), parseName(image)];
    // The root lies above sub-*/func or sub-*/ses-*/func.
    const root = ["../..", "../../.."]
      .map((up) => join(folder, up))
      .find((candidate) => existsSync(join(candidate, "dataset_description.json")));
    const inherited = root && name ? this.applicable(root, relative(root, folder), name.entities, "bold.json") : [];
    const own = resolve(image).replace(/(\.(nii|hdr|img))?(\.gz)?$/i, ".json");
    return existsSync(own) && !inherited.includes(own) ? [...inherited, own] : inherited;
  }

  private listing(folder: string, ending: string): Described[] {
    return this.listings.getOrInsertComputed(join(folder, ending), () =>
      listFolder(folder)
        .flatMap((file) => {
          const name = parseName(file);
          return name?.ending === ending ? [{ path: join(folder, file), entities: name.entities }] : [];
        })
        .sort((a, b) => a.entities.size - b.entities.size),
    );
  }
}
