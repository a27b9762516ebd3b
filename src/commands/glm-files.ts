import { safeFileNames } from "../execution/folder/file-names.ts";
import type { GlmPlan, PlannedRun } from "../study/glm/plan.ts";
import type { Sample } from "../study/glm/tables.ts";

export const GLM_FILES = ["samples.tsv", "contrasts.tsv", "runs.tsv", "glm-results.json"];

const prefixed = (entity: string, label: string): string => (label.includes("-") ? label : `${entity}-${label}`);

export const tMapOf = ({ image }: Sample): string => image.replace(/_effect(?=\.nii\.gz$)/, "_t");

/** Every image and design figure of a plan. Session and run join a name where anyone has several. */
export function nameFiles({ sessions, contrasts }: GlmPlan): { samples: Sample[]; figures: Map<PlannedRun, string> } {
  const severalSessions = new Set(sessions.map(([{ subject }]) => subject)).size < sessions.length;
  const severalRuns = sessions.some((runs) => runs.length > 1);
  const sessionStem = ({ subject, session }: PlannedRun): string =>
    severalSessions && session ? `${subject}_${prefixed("ses", session)}` : subject;
  const runStem = (run: PlannedRun): string =>
    severalRuns ? `${sessionStem(run)}_${prefixed("run", run.run)}` : sessionStem(run);

  const all = sessions.flat();
  const unnamed = [
    ...sessions.flatMap((runs) =>
      [...contrasts.keys()].map((condition) => ({
        condition,
        runs,
        isContrast: true,
        image: `${sessionStem(runs[0])}_${condition}`,
      })),
    ),
    ...all.flatMap((run) =>
      run.model.items.map((item) => {
        const image = `${runStem(run)}_${item.condition}${item.trial ? `_trial-${item.trial.number}` : ""}`;
        return { ...item, runs: [run], isContrast: false, image };
      }),
    ),
  ];
  const images = distinctNames(unnamed.map(({ image }) => image));
  const figures = distinctNames(all.map(runStem));
  return {
    samples: unnamed.map((sample, i) => ({ ...sample, image: `maps/${images[i]}_effect.nii.gz` })),
    figures: new Map(all.map((run, i) => [run, `figures/${figures[i]}_design.svg`])),
  };
}

/** Two things may spell one name, as a contrast and a condition do when they are called the same. */
function distinctNames(texts: string[]): string[] {
  const taken = new Set<string>();
  return safeFileNames(
    texts.map((text) => {
      let name = text;
      for (let copy = 2; taken.has(name); copy++) name = `${text}-${copy}`;
      taken.add(name);
      return name;
    }),
  );
}
