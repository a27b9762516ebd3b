export { renderGroupReport } from "./group.ts";
export type { Report } from "./page.ts";
export { renderRunReport } from "./run.ts";
export { renderUnivariateReport } from "./univariate.ts";
