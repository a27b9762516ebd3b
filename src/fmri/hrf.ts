// SPM's canonical haemodynamic response (Friston et al. 1998): a gamma density of shape 6, less one sixth of one of
// shape 16, over 32 s. Whole shapes give its integral a closed form, so events are convolved with no time grid.
const LENGTH_SECONDS = 32;

/** The gamma density of a whole shape and scale 1, and the probability beyond t. */
function erlang(shape: number, t: number): { density: number; tail: number } {
  let density = Math.exp(-t);
  let tail = density;
  for (let k = 1; k < shape; k++) {
    density *= t / k;
    tail += density;
  }
  return { density, tail };
}

const areaUpTo = (t: number): number => 1 - erlang(6, t).tail - (1 - erlang(16, t).tail) / 6;
const AREA = areaUpTo(LENGTH_SECONDS);

function stepResponse(t: number): number {
  if (t <= 0) return 0;
  return t >= LENGTH_SECONDS ? 1 : areaUpTo(t) / AREA;
}

/**
 * The response `t` seconds after an event begins. A long block levels off at 1. An event of no duration is an impulse
 * with the area of a one-second event.
 */
export function response(t: number, duration: number): number {
  if (duration > 0) return stepResponse(t) - stepResponse(t - duration);
  return t <= 0 || t > LENGTH_SECONDS ? 0 : (erlang(6, t).density - erlang(16, t).density / 6) / AREA;
}
