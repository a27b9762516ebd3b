/** The colour scales that the static slices and the viewer share. */

/** The number of grey levels in a background. */
export const GREYS = 64;
/** Short of white, so that the overlay stands out. */
export const LIGHTEST_GREY = 205;
/** The code of an overlay's largest absolute value. */
export const STRONGEST = 127;

export type Colour = [red: number, green: number, blue: number];

/** From the threshold to the largest value. Each brightens steadily, and the two differ for colour-blind readers. */
export const POSITIVE: [Colour, Colour] = [
  [205, 60, 0],
  [255, 240, 70],
];
export const NEGATIVE: [Colour, Colour] = [
  [10, 80, 210],
  [130, 240, 255],
];
