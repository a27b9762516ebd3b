import * as fc from "fast-check";
import { expect, test } from "vitest";
import { safeFileNames } from "./file-names.ts";

test("ordinary names stay as they are, whatever stands beside them", () => {
  const ordinary = ["sub-01", "grey_matter", "1.5", "Müller", "患者", "a_b", "__proto__"];
  expect(safeFileNames(["a/b", ...ordinary, "sub-01"]).slice(1)).toEqual([...ordinary, "sub-01"]);
});

test("a reserved name is never given out", () => {
  expect(safeFileNames(["Maps"], ["maps"])[0]).toMatch(/^Maps-[\da-f]{6}$/);
});

test("any texts become distinct names that are harmless on every system", async () => {
  const hostile = [
    "",
    ".",
    "..",
    "../x",
    "a/b",
    "a_b",
    "A_B",
    "-rf",
    "NUL",
    "con.txt",
    "$(x)",
    ".brainfold",
    "é",
    "e\u0301",
  ];
  const text = fc.oneof(fc.constantFrom(...hostile, "患".repeat(300)), fc.string({ unit: "binary" }), fc.string());
  await fc.assert(
    fc.property(fc.uniqueArray(text, { maxLength: 30, size: "max" }), (texts) => {
      const names = safeFileNames(texts);
      expect(new Set(names.map((name) => name.normalize("NFD").toLowerCase())).size).toBe(texts.length);
      for (const name of names) {
        expect(name).not.toMatch(/^$|^[.-]|\.$|[\s\p{Cc}/\\:*?"'`<>|$;&()]|^(nul|con)(\.|$)/iu);
        expect(Buffer.byteLength(name)).toBeLessThan(100);
      }
    }),
    { seed: 1 },
  );
});
