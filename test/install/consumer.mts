// Compiled against the installed package, with its declarations checked in full, and then run.
import { check, InputError, type Problem, type Results, run, versions } from "brainfold";

// @ts-expect-error: were the declarations to decay to `any`, this would compile.
export const misuse = () => run("study.yaml", { jobs: "two" });
export const accuracyOf = (results: Results): number | undefined => results.models.grey.metrics.accuracy;

const problems: Problem[] = await check("absent.yaml").then(
  () => [],
  (error) => (error instanceof InputError ? error.problems : []),
);
if (problems.length === 0) throw new Error("A missing study file went unnoticed.");
console.log(`The library ${versions.brainfold} works on Node ${versions.node}.`);
