import betweenGroups from "../../recipes/between-groups.yaml?raw";
import diagnosis from "../../recipes/diagnosis.yaml?raw";
import healthyReference from "../../recipes/healthy-reference.yaml?raw";
import multiSource from "../../recipes/multi-source.yaml?raw";
import patientControl from "../../recipes/patient-control.yaml?raw";
import rewardLossGlm from "../../recipes/reward-loss.glm.yaml?raw";
import rewardLoss from "../../recipes/reward-loss.yaml?raw";
import risk from "../../recipes/risk.yaml?raw";
import severity from "../../recipes/severity.yaml?raw";
import treatmentResponse from "../../recipes/treatment-response.yaml?raw";
import withinPerson from "../../recipes/within-person.yaml?raw";
import type { RecipeName } from "./scenarios.ts";

/** The text of each recipe's study file, and of the `glm` file that comes before it. */
export const recipes: Record<RecipeName, { study: string; glm?: string }> = {
  "patient-control": { study: patientControl },
  "multi-source": { study: multiSource },
  "healthy-reference": { study: healthyReference },
  risk: { study: risk },
  diagnosis: { study: diagnosis },
  severity: { study: severity },
  "treatment-response": { study: treatmentResponse },
  "within-person": { study: withinPerson },
  "between-groups": { study: betweenGroups },
  "reward-loss": { study: rewardLoss, glm: rewardLossGlm },
};
