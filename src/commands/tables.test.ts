import { expect, test } from "vitest";
import { predictionsTsv } from "./tables.ts";

test.each([
  ["participant_id", "participant_id"],
  ["row", "subject"],
  ["distance", "subject"],
])("a subject column named %s heads its column of predictions as %s", (name, heading) => {
  const header = predictionsTsv([{ model: "x", subject: "a", extra: { distance: 1 } }], name)
    .split("\n")[0]
    .split("\t");
  expect(header[1]).toBe(heading);
  expect(new Set(header).size).toBe(header.length);
});
