import { test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { benjaminiHochberg } from "./false-discovery.ts";

test.each(casesOf("stats", "multiple-testing"))("it agrees with statsmodels: $name", ({ inputs, expected }) => {
  expectClose(benjaminiHochberg(inputs.p), expected.benjaminiHochberg, 1e-9);
});
