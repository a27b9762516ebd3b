import { gpc } from "./gpc/gpc.ts";
import type { Learner } from "./learner.ts";
import { logistic } from "./logistic.ts";
import { lda } from "./ridge/lda.ts";
import { gpr, ridge } from "./ridge/ridge.ts";
import { rvm } from "./rvm.ts";
import { rvr } from "./rvr.ts";
import type { ModelType } from "./settings.ts";
import { oneClass } from "./svm/one-class.ts";
import { svm } from "./svm/svm.ts";
import { svr } from "./svm/svr.ts";

export const learners: Record<ModelType, Learner> = {
  gpc,
  svm,
  lda,
  logistic,
  rvm,
  "one-class": oneClass,
  gpr,
  rvr,
  ridge,
  svr,
};
