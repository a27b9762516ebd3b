/**
 * The evidence of a Gaussian process is flat at both ends of each log hyperparameter, and on noise often has two
 * maxima. A N(0, 1.5²) prior on each, with the kernel scaled to a mean diagonal of 1, keeps it finite and single.
 */
export const HYPERPRIOR_PRECISION = 1 / 1.5 ** 2;

/** How far a log hyperparameter may go from that centre. */
export const HYPERPARAMETER_BOUND = 14;
