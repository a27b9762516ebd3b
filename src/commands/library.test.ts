import { expect, test } from "vitest";
import * as exported from "../index.ts";

const library = { ...exported };

const REQUIRED_ARGUMENTS = {
  check: ["absent.yaml"],
  demo: ["absent"],
  glm: ["absent.yaml"],
  init: ["absent"],
  merge: ["absent.yaml"],
  predict: ["absent.brainfold", "absent.yaml"],
  run: ["absent.yaml"],
  submit: ["absent.yaml"],
  univariate: ["absent.yaml"],
};

async function getProblems(name, ...values) {
  const error = await library[name](...values).catch((rejection) => rejection);
  expect(error).toBeInstanceOf(library.InputError);
  return error.problems;
}

test.each(Object.entries(REQUIRED_ARGUMENTS))("%s rejects unknown options and wrong types", async (name, values) => {
  for (const key of ["job", "command", "merging", "constructor"])
    expect(await getProblems(name, ...values, { [key]: 1 })).toMatchObject([
      { code: "unknown-option", key: `options.${key}` },
    ]);
  for (const options of [null, "results", []])
    expect(await getProblems(name, ...values, options)).toMatchObject([{ code: "bad-option", key: "options" }]);
  for (const options of [{ out: true }, { out: "a\0" }, { jobs: "2" }, { memory: {} }, { signal: {} }, { onNote: 1 }])
    expect(await getProblems(name, ...values, options)).toMatchObject([{ key: `options.${Object.keys(options)}` }]);
  for (const value of [null, 7, [], new URL("file:///study.yaml")])
    expect(await getProblems(name, value, ...values.slice(1))).toMatchObject([{ code: "bad-option" }]);
});

test("a misspelt option gets a suggestion, and an undefined one is ignored", async () => {
  const problems = await getProblems("run", "absent.yaml", { permutation: 50, seed: undefined });
  expect(problems).toMatchObject([{ key: "options.permutation", remedy: 'Did you mean "permutations"?' }]);
});

test.each([
  ["predict", ["absent.brainfold", "absent.yaml", { shard: "1/2" }], "options.shard"],
  ["predict", [{}, "absent.yaml"], "model"],
  ["readModel", [undefined], "path"],
  ["demo", ["severity", { seed: 1.5 }], "--seed"],
  ["submit", ["absent.yaml", { permutations: -1 }], "--permutations"],
])("%s(...%j) is rejected at %s", async (name, values, key) => {
  expect(await getProblems(name, ...values)).toMatchObject([{ key }]);
});

test.each([
  ["matchControls", [[], [], { exakt: ["sex"] }]],
  ["matchControls", [[], [], { exact: "sex" }]],
  ["matchControls", [[null], [], {}]],
  ["matchControls", [[], []]],
  ["responderStatus", [20, 10]],
  ["responderStatus", [20, 10, { reliability: 0.8 }]],
  ["responderStatus", [20, 10, { reliability: 0.8, clinical: { mean: 20, sd: 4 }, helthy: { mean: 5, sd: 2 } }]],
])("%s(...%j) throws an InputError", (name, values) => {
  expect(() => library[name](...values)).toThrow(library.InputError);
});
