/** The lags span this many seconds. In simulations, a longer span changes neither null rates nor power by much. */
const LAG_SPAN_SECONDS = 8;
const DEGREES_OF_FREEDOM_PER_LAG = 12;
const MIN_ORDER = 2;
const MAX_ORDER = 20;

/** A short TR needs more lags for the same span of time, and a short run cannot estimate many. */
export function selectOrder(repetitionTime: number, degreesOfFreedom: number): number {
  const supported = Math.floor(degreesOfFreedom / DEGREES_OF_FREEDOM_PER_LAG);
  const order = Math.max(MIN_ORDER, Math.min(Math.ceil(LAG_SPAN_SECONDS / repetitionTime), supported, MAX_ORDER));
  return Math.min(order, degreesOfFreedom);
}
