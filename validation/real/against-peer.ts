import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Study } from "../../src/study/study.ts";
import { analyse, checksOf, fixed, type Section } from "../section.ts";
import { haxbyBlocks, haxbyVolumes } from "./haxby.ts";
import { abideAge, anxiety, autism, autismBySite, schizophrenia, symptoms, woo } from "./studies.ts";

const ACCURACY_MARGIN = 0.02;
const RMSE_MARGIN = 1.05;

const studies: Record<string, (scratch: string) => Study | Promise<Study>> = {
  "Woo, heat or warmth": () => woo(),
  "Woo, rejection or friend": () => woo("rejection", "friend"),
  Anxiety: anxiety,
  "UCLA, schizophrenia": schizophrenia,
  "UCLA, symptom severity (RMSE)": symptoms,
  "ABIDE, age (RMSE)": abideAge,
  "ABIDE, autism": autism,
  "ABIDE, autism, leaving out a site": autismBySite,
  "Haxby, face or house, volumes": haxbyVolumes,
  "Haxby, eight categories, blocks": haxbyBlocks,
};

/** By source, the leading metric of scikit-learn's tuned models. */
function peerScores(request: object): Record<string, { svm: number; ridge: number }> {
  // The bundle takes its address from validation/main.ts.
  const script = fileURLToPath(new URL("real/peer.py", import.meta.url));
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  const input = JSON.stringify(request);
  return JSON.parse(
    execFileSync(process.env.BRAINFOLD_PYTHON ?? "python3", [script], { input, env, encoding: "utf8" }),
  );
}

export const againstPeer: Section = {
  header: ["Study", "Source", "Default model", "Brainfold", "Tuned SVM", "Tuned ridge", "Lead over the better"],
  checks: checksOf(studies, async (name, studyIn, { scratch, seed }) => {
    const study = { ...(await studyIn(scratch)), seed };
    const { task, models, sources, predictions } = await analyse(study);
    return Object.entries(peerScores({ study, task, predictions })).map(([source, { svm, ridge }]) => {
      const { balanced_accuracy, rmse } = models[source].metrics;
      const isRegression = task === "regression";
      const ours = (isRegression ? rmse : balanced_accuracy) as number;
      const lead = isRegression ? 1 - ours / Math.min(svm, ridge) : ours - Math.max(svm, ridge);
      const shown = `${lead < 0 ? "−" : "+"}${isRegression ? `${fixed(100 * Math.abs(lead), 1)}%` : fixed(Math.abs(lead))}`;
      return {
        cells: [name, source, sources[source].settings.model.type, fixed(ours), fixed(svm), fixed(ridge), shown],
        holds: lead >= (isRegression ? 1 - RMSE_MARGIN : -ACCURACY_MARGIN),
      };
    });
  }),
};
