import type { RelationResult } from "../results/types.ts";

export function formatRelationLabel({ column, where, by }: RelationResult): string {
  const limits = [where, by && `${by.column} = ${by.value}`].filter(Boolean);
  return limits.length > 0 ? `${column} (${limits.join(", ")})` : column;
}
