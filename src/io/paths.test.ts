import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../test/support/cli.ts";
import { getRelativePath, resolvePath } from "./paths.ts";

const root = temporaryFolder();
for (const directory of ["scratch/project/inner", "home"]) mkdirSync(join(root, directory), { recursive: true });
for (const directory of ["scratch/project", "scratch", "home"])
  writeFileSync(join(root, directory, "a.txt"), directory);
symlinkSync(join(root, "scratch/project"), join(root, "home/link"));

test.each([
  ["home/link", "../a.txt"],
  ["home/link/inner", "../../a.txt"],
  ["home/link/inner", "../a.txt"],
  ["home", "link/../a.txt"],
  ["home/link/..", "a.txt"],
])("from %s, %s is the file that the operating system opens", (directory, path) => {
  const expected = readFileSync(`${root}/${directory}/${path}`, "utf8");
  expect(readFileSync(resolvePath(`${root}/${directory}`, path), "utf8")).toBe(expected);
});

test.each(["../a.txt", "../../a.txt", "maps/a.txt"])("%s keeps its name through a link and without one", (path) => {
  for (const directory of ["home/link/inner", "scratch/project/inner"].map((name) => join(root, name)))
    expect(getRelativePath(directory, resolvePath(directory, path))).toBe(path);
});

test("a relative path leads to its file from a directory that is yet to be made below a link", () => {
  expect(getRelativePath(join(root, "home/link/new"), join(root, "home/a.txt"))).toBe("../../../home/a.txt");
});

test("a relative path without links stays relative", () => {
  expect([resolvePath(".", "../x/a.txt"), resolvePath("a/b", "../../../c")]).toEqual(["../x/a.txt", "../c"]);
});
