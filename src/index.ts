export type { CommandOptions } from "./commands/environment.ts";
export { univariate } from "./commands/univariate.ts";
export { InputError, type Problem } from "./problems.ts";
export type * from "./results/types.ts";
export type * from "./results/univariate.ts";
export { versions } from "./version.ts";
export type { Progress } from "./work.ts";
