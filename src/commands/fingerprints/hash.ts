import { hash } from "node:crypto";

/** The first 48 bits of a SHA-256, which a float64 holds exactly. */
export const computeHash = (data: string | Float32Array): number =>
  Number.parseInt(hash("sha256", data).slice(0, 12), 16);
