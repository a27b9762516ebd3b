import { learners } from "../../src/models/learners.ts";
import { combiners } from "../../src/pipeline/combine/combiners.ts";
import { selectors } from "../../src/pipeline/select/selectors.ts";

/** One row of the matrix. */
export interface Case {
  family: "command" | "model" | "selector" | "combiner";
  name: string;
  command: "init" | "check" | "run" | "merge" | "predict" | "univariate";
  /** What the study file says beyond its data. */
  settings: object;
  imagesOnly?: boolean;
}

const COMMANDS = ["init", "check", "run", "merge", "predict", "univariate"] as const;

const DIAGNOSIS = { target: "group", positive: "patient" };

const caseOf = (family: Case["family"], name: string, settings: object, command: Case["command"] = "run"): Case => ({
  family,
  name,
  command,
  settings,
  imagesOnly: name === "clusters",
});

export const cases: Case[] = [
  ...COMMANDS.map((command) => caseOf("command", command, DIAGNOSIS, command)),
  ...Object.entries(learners).map(([model, { task }]) =>
    caseOf("model", model, { ...(task === "regression" ? { target: "severity" } : DIAGNOSIS), model }),
  ),
  ...Object.keys(selectors).map((select) => caseOf("selector", select, { ...DIAGNOSIS, select })),
  ...Object.keys(combiners).map((combine) => caseOf("combiner", combine, { ...DIAGNOSIS, combine })),
];
