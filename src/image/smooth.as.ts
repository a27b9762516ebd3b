// Separable convolution of a volume with mirrored edges, written once for f32 and f64. Addresses are in bytes.

/**
 * out[i] = Σ weights[|k|] · input[i + k · stride], for k from −radius to radius.
 * Reads and writes whole blocks of 64 bytes, so up to 63 more than `bytes`.
 */
function convolve<T>(out: usize, input: usize, bytes: usize, stride: usize, weights: usize, radius: i32): void {
  for (const end = out + bytes; out < end; out += 64, input += 64) {
    let weight = v128.load_splat<T>(weights);
    let sum0 = v128.mul<T>(weight, v128.load(input));
    let sum1 = v128.mul<T>(weight, v128.load(input, 16));
    let sum2 = v128.mul<T>(weight, v128.load(input, 32));
    let sum3 = v128.mul<T>(weight, v128.load(input, 48));
    let before = input;
    let after = input;
    for (let k = 1; k <= radius; k++) {
      before -= stride;
      after += stride;
      weight = v128.load_splat<T>(weights + k * sizeof<T>());
      sum0 = v128.add<T>(sum0, v128.mul<T>(weight, v128.add<T>(v128.load(before), v128.load(after))));
      sum1 = v128.add<T>(sum1, v128.mul<T>(weight, v128.add<T>(v128.load(before, 16), v128.load(after, 16))));
      sum2 = v128.add<T>(sum2, v128.mul<T>(weight, v128.add<T>(v128.load(before, 32), v128.load(after, 32))));
      sum3 = v128.add<T>(sum3, v128.mul<T>(weight, v128.add<T>(v128.load(before, 48), v128.load(after, 48))));
    }
    v128.store(out, sum0);
    v128.store(out, sum1, 16);
    v128.store(out, sum2, 32);
    v128.store(out, sum3, 48);
  }
}

/** Fills the `radius` items on each side of `count` items by mirroring, outwards, so a margin may be the longer. */
function mirror(first: usize, count: usize, itemBytes: usize, radius: usize): void {
  const end = first + count * itemBytes;
  for (let k: usize = 0; k < radius; k++) {
    memory.copy(first - (k + 1) * itemBytes, first + k * itemBytes, itemBytes);
    memory.copy(end + k * itemBytes, end - (k + 1) * itemBytes, itemBytes);
  }
}

/** The same for single values, which are too small for a bulk copy. */
function mirrorValues<T>(first: usize, count: usize, radius: usize): void {
  const end = first + count * sizeof<T>();
  for (let k: usize = 0; k < radius * sizeof<T>(); k += sizeof<T>()) {
    store<T>(first - k - sizeof<T>(), load<T>(first + k));
    store<T>(end + k, load<T>(end - k - sizeof<T>()));
  }
}

/** Copies lines in whole vectors, in order, so up to 15 bytes past the last line. */
function copyLines(out: usize, outStride: usize, input: usize, inputStride: usize, bytes: usize, lines: i32): void {
  for (; lines > 0; lines--, out += outStride, input += inputStride) {
    for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, v128.load(input + at));
  }
}

/**
 * Works a plane at a time, which stays in the cache. `axes` holds the size, radius and address of the weights for
 * x, y and z. The volume starts radiusZ + 1 planes after `out`: a finished plane goes where nothing reads again.
 * `a` and `b` each have room for a plane with its margins, and 64 bytes.
 */
function smoothPlanes<T>(out: usize, axes: usize, a: usize, b: usize): void {
  const nx = load<u32>(axes);
  const radiusX = load<u32>(axes, 4);
  const ny = load<u32>(axes, 12);
  const radiusY = load<u32>(axes, 16);
  const nz = load<u32>(axes, 24);
  const radiusZ = load<u32>(axes, 28);
  const line = nx * sizeof<T>();
  const plane = ny * line;
  const margin = radiusX * sizeof<T>();
  const wideLine = line + 2 * margin;
  const volume = out + (radiusZ + 1) * plane;
  const middle = a + radiusY * line;
  mirror(volume, nz, plane, radiusZ);
  for (let z: u32 = 0; z < nz; z++) {
    convolve<T>(middle, volume + z * plane, plane, plane, load<u32>(axes, 32), radiusZ);
    mirror(middle, ny, line, radiusY);
    convolve<T>(b, middle, plane, line, load<u32>(axes, 20), radiusY);
    copyLines(a + margin, wideLine, b, line, line, ny);
    for (let y: u32 = 0; y < ny; y++) mirrorValues<T>(a + margin + y * wideLine, nx, radiusX);
    convolve<T>(b, a + margin, ny * wideLine - 2 * margin, sizeof<T>(), load<u32>(axes, 8), radiusX);
    copyLines(out + z * plane, line, b, wideLine, line, ny);
  }
}

export function smoothFloat32(out: usize, axes: usize, a: usize, b: usize): void {
  smoothPlanes<f32>(out, axes, a, b);
}

export function smoothFloat64(out: usize, axes: usize, a: usize, b: usize): void {
  smoothPlanes<f64>(out, axes, a, b);
}

/** Whether no value is NaN or infinite: x − x is 0 for all others. */
function allFinite<T>(at: usize, count: usize): bool {
  const end = at + count * sizeof<T>();
  let seen = i32x4.splat(0);
  for (; at + 16 <= end; at += 16) seen = v128.or(seen, v128.sub<T>(v128.load(at), v128.load(at)));
  for (; at < end; at += sizeof<T>()) if (load<T>(at) - load<T>(at) !== 0) return false;
  return !v128.any_true(seen);
}

export function allFiniteFloat32(at: usize, count: usize): bool {
  return allFinite<f32>(at, count);
}

export function allFiniteFloat64(at: usize, count: usize): bool {
  return allFinite<f64>(at, count);
}
