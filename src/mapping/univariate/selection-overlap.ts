import { applyMask } from "../../image/mask.ts";
import { resample } from "../../image/resample.ts";
import type { Mask, Volume } from "../../image/types.ts";
import type { SelectionOverlap } from "../../results/univariate.ts";
import { isSelected } from "../overlap.ts";

/** Counts inside the masks of a source's joined images, each with its significant t values and its selection map. */
export function selectionOverlap(parts: Mask[], significant: Volume[], selections: Volume[]): SelectionOverlap {
  const counts = { significant: 0, selected: 0, both: 0 };
  for (const [part, mask] of parts.entries()) {
    const t = applyMask(mask, significant[part].data);
    const shares = applyMask(mask, resample(selections[part], mask.grid, "nearest").data);
    for (let i = 0; i < t.length; i++) {
      counts.significant += Number(t[i] !== 0);
      counts.selected += Number(isSelected(shares[i]));
      counts.both += Number(t[i] !== 0 && isSelected(shares[i]));
    }
  }
  const total = counts.significant + counts.selected;
  return { ...counts, dice: total > 0 ? (2 * counts.both) / total : null };
}
