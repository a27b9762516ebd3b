import { wholeTiles } from "../../numeric/padded.ts";
import { forEachSumPanel } from "../../numeric/row-sums.ts";
import { copyIn, float32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import { dot, mean } from "../../numeric/vector.ts";
import { labelBasis, planSums } from "./label-sums.ts";
import type { SelectionLesson } from "./selector.ts";
import { explained } from "./strength.wasm.ts";

/**
 * For each column, the sum of squares that the labels explain, or with `relative` its share R² of the total, of which
 * t, F and r are all rising functions. The array is in scratch memory, for the call of `use`.
 */
export function withStrengths<Result>(
  lesson: SelectionLesson,
  relative: boolean,
  use: (strengths: Float32Array) => Result,
): Result {
  const { space, labels, classes } = lesson;
  const features = space.features();
  const plan = planSums(lesson);
  const terms = labelBasis(labels, classes, plan.centre).flatMap((values) => {
    const squares = dot(values, values) - (classes > 2 ? 0 : labels.length * mean(values) ** 2);
    return [mean(values), squares > 0 ? 1 / squares : 0];
  });

  return withScratch(() => {
    const [out, termsAt] = [reserve(4 * wholeTiles(space.width)), copyIn(new Float32Array(terms))];
    forEachSumPanel(features, plan.rows, plan.sums, plan, ({ address, stride, first, width }) =>
      explained(out + 4 * first, address, stride, width, termsAt, terms.length / 2, labels.length, Number(relative)),
    );
    return use(float32sAt(out, space.width));
  });
}
