import { maximiseInBox } from "../../numeric/maximise.ts";
import { HYPERPARAMETER_BOUND, HYPERPRIOR_PRECISION } from "../hyperprior.ts";
import { accelerator, FIRST_VARIANCE_SHARE, type Propagation } from "./ep.ts";

const MOST_JOINT_PASSES = 30;
const LONGEST_STEP = 1;
/** Added to the scale's rough curvature, which is often too low. It shortens the steps and does not move their end. */
const DAMPING = [0.2, 0];

/** Moves the sites and takes a Newton step in the hyperparameters in every pass. False if that does not converge. */
function tuneJointly(ep: Propagation, centre: number[], tolerance: number): boolean {
  const { state, image, gradient, curvature } = ep;
  const first = 2 * ep.size;
  accelerator.restart(state.length);
  for (let passes = 0; passes < MOST_JOINT_PASSES; passes++) {
    let change = ep.pass();
    for (let k = 0; k < 2; k++) {
      const slope = gradient[k] - HYPERPRIOR_PRECISION * (state[first + k] - centre[k]);
      const step = slope / (curvature[k] + HYPERPRIOR_PRECISION + DAMPING[k]);
      image[first + k] += Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, step));
      change = Math.max(change, Math.abs(step));
    }
    if (change < tolerance) return true;
    accelerator.advance(state, image);
    // Far from the optimum the extrapolation can overshoot wildly, and the first step would mislead the later ones.
    const leap = Math.abs(state[first] - image[first]) + Math.abs(state[first + 1] - image[first + 1]);
    if (passes === 0 || !(leap < LONGEST_STEP)) {
      state.set(image);
      accelerator.restart(state.length);
    }
  }
  return false;
}

/** The textbook way, and the slow one: a quasi-Newton search around converged sites. */
function tuneAroundSites(ep: Propagation, centre: number[], precision: number): void {
  const at = (offsets: number[]): { value: number; gradient: number[] } => {
    ep.state.set([centre[0] + offsets[0], centre[1] + offsets[1]], 2 * ep.size);
    ep.settle(1e-7);
    return {
      value: ep.logEvidence() - (precision * (offsets[0] ** 2 + offsets[1] ** 2)) / 2,
      gradient: ep.gradient.map((slope, k) => slope - precision * offsets[k]),
    };
  };
  ep.state.fill(0).fill(FIRST_VARIANCE_SHARE, ep.size);
  at(maximiseInBox(at, [0, 0], HYPERPARAMETER_BOUND));
}

/**
 * Leaves `ep` converged at the scale and bias of greatest evidence. `unit` is the kernel's mean diagonal. `start` is the
 * state at which a similar problem ended, with its own unit.
 */
export function tune(
  ep: Propagation,
  unit: number,
  withPrior: boolean,
  tolerance: number,
  start?: { cavities: Float64Array; unit: number },
): void {
  const centre = [-Math.log(unit), 0];
  if (start) {
    ep.state.set(start.cavities);
    ep.state[2 * ep.size] += Math.log(start.unit / unit);
  } else {
    // Centred features leave the bias little to explain, so it starts low.
    ep.state.set([centre[0], -1], 2 * ep.size);
  }
  if (withPrior && tuneJointly(ep, centre, tolerance)) return;
  tuneAroundSites(ep, centre, withPrior ? HYPERPRIOR_PRECISION : 0);
}
