const DEPTH = 5;

/**
 * Anderson acceleration of x ← g(x) (Walker & Ni 2011, SIAM J Numer Anal 49:1715), with the last five steps.
 * One instance serves many problems in turn, so that a fit of 100 µs allocates nothing.
 */
export class Anderson {
  private size = 0;
  private steps = 0;
  /** Differences of successive residuals, then of successive images, then the last residual and image. */
  private history = new Float64Array(0);
  private readonly products = new Float64Array(DEPTH * DEPTH);
  private readonly system = new Float64Array(DEPTH * DEPTH);
  private readonly weights = new Float64Array(DEPTH);

  restart(size: number): void {
    this.size = size;
    this.steps = 0;
    if (this.history.length < (2 * DEPTH + 2) * size) this.history = new Float64Array((2 * DEPTH + 2) * size);
  }

  /** Replaces x by the next iterate, given its image g(x). */
  advance(x: Float64Array, image: Float64Array): void {
    const { size, history, products, weights } = this;
    const depth = Math.min(this.steps, DEPTH);
    const newest = (this.steps++ + DEPTH - 1) % DEPTH;
    const lastResidual = 2 * DEPTH * size;
    const lastImage = lastResidual + size;
    for (let i = 0; i < size; i++) {
      const residual = image[i] - x[i];
      history[newest * size + i] = residual - history[lastResidual + i];
      history[(DEPTH + newest) * size + i] = image[i] - history[lastImage + i];
      history[lastResidual + i] = residual;
      history[lastImage + i] = image[i];
      x[i] = image[i];
    }
    for (let k = 0; k < depth; k++) {
      let withNewest = 0;
      let withResidual = 0;
      for (let i = 0; i < size; i++) {
        withNewest += history[k * size + i] * history[newest * size + i];
        withResidual += history[k * size + i] * history[lastResidual + i];
      }
      products[k * DEPTH + newest] = products[newest * DEPTH + k] = withNewest;
      weights[k] = withResidual;
    }
    this.solveLeastSquares(depth);
    for (let k = 0; k < depth; k++) {
      const weight = weights[k];
      for (let i = 0; i < size; i++) x[i] -= weight * history[(DEPTH + k) * size + i];
    }
  }

  /** The normal equations, with a small ridge, since successive steps are often almost parallel. */
  private solveLeastSquares(depth: number): void {
    const { system, weights } = this;
    system.set(this.products);
    for (let k = 0; k < depth; k++) system[k * DEPTH + k] = system[k * DEPTH + k] * (1 + 1e-8) + 1e-300;
    for (let k = 0; k < depth; k++) {
      for (let i = k + 1; i < depth; i++) {
        const factor = system[i * DEPTH + k] / system[k * DEPTH + k];
        for (let j = k; j < depth; j++) system[i * DEPTH + j] -= factor * system[k * DEPTH + j];
        weights[i] -= factor * weights[k];
      }
    }
    for (let k = depth - 1; k >= 0; k--) {
      for (let j = k + 1; j < depth; j++) weights[k] -= system[k * DEPTH + j] * weights[j];
      weights[k] /= system[k * DEPTH + k];
    }
  }
}
