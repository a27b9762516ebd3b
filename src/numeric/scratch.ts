/**
 * The working memory of the SIMD kernels: one stack per thread. Nothing lives here between calls but the resident
 * blocks, so a caller reserves space, copies its data in, runs kernels and copies the result out, inside `withScratch`.
 */
const PAGE_BYTES = 65536;
const CACHE_LINE = 64;
const memory = new WebAssembly.Memory({ initial: 16 });
/** Room below the stack, for work inside `Features.read`. A reservation there could replace the view that is being filled. */
export const WORKBENCH = { address: CACHE_LINE, bytes: 5 * 2 ** 14 };
const BOTTOM = WORKBENCH.address + WORKBENCH.bytes;
let top = BOTTOM;
let depth = 0;

function viewsOf({ buffer }: WebAssembly.Memory) {
  return {
    u8: new Uint8Array(buffer),
    i32: new Int32Array(buffer),
    f32: new Float32Array(buffer),
    f64: new Float64Array(buffer),
  };
}

/** Views of the whole memory. `reserve` may replace them, so take a view after the last reservation. */
export const heap = viewsOf(memory);

/** The byte address of uninitialised space, which lasts until the enclosing `withScratch` returns. */
export function reserve(bytes: number): number {
  const address = top;
  top += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
  // Kernels may read a few vectors past the end of an array.
  const lacking = top + 4 * CACHE_LINE - heap.u8.length;
  if (lacking > 0) {
    memory.grow(Math.ceil(lacking / PAGE_BYTES));
    Object.assign(heap, viewsOf(memory));
  }
  return address;
}

export function withScratch<Result>(work: () => Result): Result {
  const mark = top;
  depth++;
  try {
    return work();
  } finally {
    top = mark;
    depth--;
  }
}

/** Names a group of resident blocks that stay together, until a block of another group is made. */
export type Lease = object;

let leased = { lease: undefined as Lease | undefined, blocks: new WeakMap<object, unknown>(), end: top };
let passing = new WeakMap<object, unknown>();

/**
 * The block that `make` reserved for this key, at the bottom of the stack, where it outlasts calls. It is made again
 * if it has been displaced. Without a lease, the next block to be made displaces it.
 */
export function resident<Block>(key: object, make: () => Block, lease?: Lease): Block {
  const found = leased.blocks.get(key) ?? passing.get(key);
  if (found) return found as Block;
  if (depth > 0) throw new Error("A resident block cannot be made while scratch memory is in use");
  if (lease && lease !== leased.lease) leased = { lease, blocks: new WeakMap(), end: BOTTOM };
  [passing, top] = [new WeakMap(), leased.end];
  const block = make();
  (lease ? leased.blocks : passing).set(key, block);
  if (lease) leased.end = top;
  return block;
}

/** Reserves space for a copy of `values`, and returns its byte address. */
export function copyIn(values: Float64Array | Float32Array | Int32Array): number {
  const address = reserve(values.byteLength);
  if (values instanceof Float64Array) heap.f64.set(values, address / 8);
  else if (values instanceof Float32Array) heap.f32.set(values, address / 4);
  else heap.i32.set(values, address / 4);
  return address;
}

/** A copy of some float64 values, which outlasts the scratch memory. */
export const copyOut = (address: number, length: number): Float64Array =>
  heap.f64.slice(address / 8, address / 8 + length);

export const float64sAt = (address: number, length: number): Float64Array =>
  new Float64Array(heap.u8.buffer, address, length);
export const float32sAt = (address: number, length: number): Float32Array =>
  new Float32Array(heap.u8.buffer, address, length);
export const int32sAt = (address: number, length: number): Int32Array =>
  new Int32Array(heap.u8.buffer, address, length);

export function instantiate(base64: string): WebAssembly.Exports {
  return new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.fromBase64(base64)), { env: { memory } }).exports;
}
