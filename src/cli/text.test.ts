import { expect, test } from "vitest";
import { formatDuration, neutralise } from "./text.ts";

test("control characters are shown, and ordinary text is left alone", () => {
  expect(neutralise("a\u001b[2J\r\u009b\u202eb")).toBe("a\\u001b[2J\\u000d\\u009b\\u202eb");
  expect(neutralise("Müller\t患者\n")).toBe("Müller\t患者\n");
});

test("durations take the unit that suits them", () => {
  expect([0.1, 59, 150, 7199, 300_000].map(formatDuration)).toEqual(["1 s", "59 s", "3 min", "2 h 0 min", "3 days"]);
});
