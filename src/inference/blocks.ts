/** Blocks of consecutive samples with one label, as the volumes of a block design are. Their noise is autocorrelated. */
import type { Column } from "../numeric/column.ts";
import { createPartition, intersectPartitions, isConstantIn } from "./partitions.ts";

/** A stretch counts as one block more from this fraction of the block length on, which allows for censored volumes. */
const MIN_BLOCK_FRACTION = 0.75;

function splitAtLabelChanges(samples: number[], labels: Float64Array): number[][] {
  const stretches: number[][] = [];
  for (const [index, sample] of samples.entries()) {
    if (index > 0 && labels[sample] === labels[samples[index - 1]]) stretches[stretches.length - 1].push(sample);
    else stretches.push([sample]);
  }
  return stretches;
}

/**
 * Infers the blocks from the order of the samples within each intersection of `units`. Adjacent blocks may share a
 * label, so the block length is the lower quartile of the stretches of one label. In a randomised event-related design
 * that is 1, and the result is undefined.
 */
export function inferBlocks(target: Column, units: Column[]): Column | undefined {
  const sequences = intersectPartitions(target.values.length, units);
  const [constant, varying] = [true, false].map((expected) =>
    sequences.filter((samples) => isConstantIn(target, samples) === expected),
  );
  const stretches = varying.flatMap((samples) => splitAtLabelChanges(samples, target.values));
  const blockLength = stretches.map(({ length }) => length).sort((a, b) => a - b)[(stretches.length - 1) >> 2];
  if (!(blockLength > 1)) return undefined;
  const blocks = stretches.flatMap((samples) => {
    const count = Math.max(1, Math.floor(samples.length / blockLength + 1 - MIN_BLOCK_FRACTION));
    const getBoundary = (block: number): number => Math.round((block * samples.length) / count);
    return Array.from({ length: count }, (_, block) => samples.slice(getBoundary(block), getBoundary(block + 1)));
  });
  return createPartition("block of consecutive rows", [...blocks, ...constant]);
}
