import { expect, test } from "vitest";
import { mapFileNames } from "./map-files.ts";

test("maps whose names clash as files keep their own files, in whatever order they are listed", () => {
  const maps = [{ name: "a/b_weight" }, { name: "a b_weight" }, { name: "grey_weight" }];
  const files = mapFileNames(maps);
  expect([new Set(files).size, files[2]]).toEqual([3, "grey_weight"]);
  expect(mapFileNames(maps.toReversed())).toEqual(files.toReversed());
});
