/**
 * Recognises the rows of a table by hashes of blocks of columns, so that an edit of one cell spoils one block. Each hash
 * is cut to at most half of its block's entropy: a search through the possible values finds thousands of false rows, or
 * for a narrow block at least 16, for each true one. Saved models depend on every detail here.
 */
import type { Column } from "../../numeric/column.ts";
import { sum } from "../../numeric/vector.ts";
import type { ColumnProfile } from "../../results/input-profile.ts";
import type { BlockFingerprint } from "../../results/trained-model.ts";
import { fTail } from "../../stats/distributions.ts";
import { mapToFinite } from "../../study/profile/column-profile.ts";
import { computeHash } from "./hash.ts";

/** The rows of a source. */
export interface FingerprintRows {
  columns: Column[];
  profiles: ColumnProfile[];
  /** The subject id of each row. */
  ids: string[];
}

type Scheme = Pick<BlockFingerprint, "with_id" | "binned">;

const [MIN_EVIDENCE_BITS, MAX_EVIDENCE_BITS] = [4, 24];
/** A block of bins is shorter, since rounding moves some values into the next bin. */
const BINNED_EVIDENCE_BITS = 12;
const MAX_BLOCK_COUNT = 4;
/** Rounding spoils some blocks of bins, so a row needs more of them to be recognised without its id. */
const MAX_ANONYMOUS_BINNED_BLOCK_COUNT = 6;
/** With this many continuous columns, all but the first few are binned without the id. */
const [MIN_WIDE_COLUMN_COUNT, ID_COLUMN_COUNT] = [48, 10];
/** The fine bins absorb the error of a float32 round trip. */
const BINS_PER_SD = { coarse: 2, fine: 4096 };
/** A column is continuous if two rows tie with a probability below 2 to the minus this. */
const CONTINUOUS_BITS = 6;
/** Keeps the edges of the bins away from round numbers. */
const BIN_PHASE = 1 / Math.PI;
const MATCH_ALPHA = 1e-4;
/** The expected fraction of false matches among a block's matches, above which they are not used. */
const MAX_FALSE_FRACTION = 0.1;

/** Coarse bins if `binned`. Otherwise exact values with an id, and fine bins without. */
function getCodes({ columns, profiles }: FingerprintRows, c: number, { with_id, binned }: Scheme): Float64Array {
  const { mean = 0, sd = 1 } = profiles[c].values ?? {};
  const { values } = columns[c];
  if (with_id && !binned) return values;
  const [codes, factor] = [new Float64Array(values.length), (binned ? BINS_PER_SD.coarse : BINS_PER_SD.fine) / sd];
  for (let row = 0; row < values.length; row++) codes[row] = Math.floor((values[row] - mean) * factor + BIN_PHASE);
  return codes;
}

/** The number of pairs of equal items. */
function countTies<Key>(sorted: ArrayLike<Key>): number {
  let total = 0;
  for (let i = 1, runLength = 0; i < sorted.length; i++) {
    runLength = sorted[i] === sorted[i - 1] ? runLength + 1 : 0;
    total += runLength;
  }
  return total;
}

/** The collision entropy, in bits. Without ties it is a lower bound. */
const estimateEntropy = (tieCount: number, rowCount: number): number =>
  Math.log2((rowCount * (rowCount - 1)) / 2 / Math.max(1, tieCount));

function estimateColumnEntropy(codes: Float64Array): number {
  const known = mapToFinite(codes);
  return known.length > 1 ? estimateEntropy(countTies(known.sort()), known.length) : 0;
}

/** The key of each row that has all the block's values or, under `with_gaps`, of each that lacks some. */
function getKeys(
  rows: FingerprintRows,
  { columns, with_gaps, ...scheme }: Omit<BlockFingerprint, "bits" | "hashes">,
): Map<number, string> {
  const codes = columns.map((c) => getCodes(rows, c, scheme));
  const keys = new Map<number, string>();
  for (let row = 0; row < rows.ids.length; row++) {
    let hasGap = false;
    for (let k = 0; k < codes.length; k++) hasGap ||= Number.isNaN(codes[k][row]);
    if (hasGap === with_gaps) keys.set(row, codes.map((values) => values[row]).join());
  }
  return keys;
}

function hashKeys(
  keys: Map<number, string>,
  ids: string[],
  { with_id, bits }: Pick<BlockFingerprint, "with_id" | "bits">,
): number[] {
  return Array.from(keys, ([row, key]) => computeHash(with_id ? `${ids[row]}\t${key}` : key) % 2 ** bits);
}

const getMaxEvidence = ({ binned }: Scheme): number => (binned ? BINNED_EVIDENCE_BITS : MAX_EVIDENCE_BITS);

/** Without an id, a guess is compared with every row at once, which costs this much entropy. */
const getSearchBits = ({ ids }: FingerprintRows, { with_id }: Scheme): number => (with_id ? 0 : Math.log2(ids.length));

/**
 * `entropies` has an entry for each column of the block. A key with gaps is easier to guess, so those that keep at least
 * half of the entropy get shorter hashes, and the others none.
 */
function createBlock(
  rows: FingerprintRows,
  entropies: Map<number, number>,
  scheme: Scheme,
  with_gaps: boolean,
): BlockFingerprint[] {
  const block = { ...scheme, with_gaps, columns: [...entropies.keys()] };
  const keys = getKeys(rows, block);
  const required = sum([...entropies.values()]) / (with_gaps ? 2 : 1);
  for (const row of with_gaps ? keys.keys() : []) {
    const known = Array.from(entropies, ([c, bits]) => (Number.isNaN(rows.columns[c].values[row]) ? 0 : bits));
    if (sum(known) < required) keys.delete(row);
  }
  // The sum holds for independent columns. Ties between whole keys show by how much it overstates.
  const tieCount = countTies([...keys.values()].sort());
  const entropy = Math.min(required, tieCount ? estimateEntropy(tieCount, keys.size) : Infinity);
  const evidence = Math.min(getMaxEvidence(scheme), Math.floor((entropy - getSearchBits(rows, scheme)) / 2));
  if (!keys.size || evidence < MIN_EVIDENCE_BITS) return [];
  const bits = evidence + Math.ceil(Math.log2(keys.size));
  return [{ ...block, bits, hashes: Float64Array.from(new Set(hashKeys(keys, rows.ids, { ...scheme, bits }))).sort() }];
}

/** Cuts the `candidates` into consecutive blocks, each with enough entropy for a hash of full length. */
function createBlocks(rows: FingerprintRows, candidates: number[], scheme: Scheme): BlockFingerprint[] {
  const fullEntropy = 2 * getMaxEvidence(scheme) + getSearchBits(rows, scheme);
  const blocks: BlockFingerprint[] = [];
  const maxCount = scheme.binned && !scheme.with_id ? MAX_ANONYMOUS_BINNED_BLOCK_COUNT : MAX_BLOCK_COUNT;
  for (let next = 0, count = 0; next < candidates.length && count < maxCount; count++) {
    const entropies = new Map<number, number>();
    for (; next < candidates.length && sum([...entropies.values()]) < fullEntropy; next++)
      entropies.set(candidates[next], estimateColumnEntropy(getCodes(rows, candidates[next], scheme)));
    blocks.push(...createBlock(rows, entropies, scheme, false), ...createBlock(rows, entropies, scheme, true));
  }
  return blocks;
}

/** Columns beyond this many would not fit into the blocks. */
const MAX_COLUMN_COUNT = 80;

export function fingerprintBlocks(rows: FingerprintRows): BlockFingerprint[] {
  const { columns, ids } = rows;
  const all = [...columns.keys()].slice(0, MAX_COLUMN_COUNT);
  const entropies = all.map((c) => estimateColumnEntropy(columns[c].values));
  const continuous = all.filter((c) => entropies[c] >= CONTINUOUS_BITS && rows.profiles[c].values);
  // Enough continuous values identify a row under any id. Scores and categories recur among strangers.
  const isIdentifying = sum(continuous.map((c) => entropies[c])) >= 2 * MAX_EVIDENCE_BITS + Math.log2(ids.length);
  const anonymous = isIdentifying ? continuous : [];
  // No column is binned both with and without the id: two hashes of the same bins would narrow a search.
  const idColumnCount = continuous.length >= MIN_WIDE_COLUMN_COUNT ? ID_COLUMN_COUNT : continuous.length;
  return [
    ...createBlocks(rows, anonymous, { with_id: false, binned: false }),
    ...createBlocks(
      rows,
      all.filter((c) => !anonymous.includes(c)),
      { with_id: true, binned: false },
    ),
    ...createBlocks(rows, continuous.slice(0, idColumnCount), { with_id: true, binned: true }),
    ...createBlocks(rows, continuous.slice(idColumnCount), { with_id: false, binned: true }),
  ];
}

/** P(X ≥ k) for a binomial X, through its relation to the F distribution. */
function computeBinomialTail(k: number, n: number, p: number): number {
  return k ? fTail((k * (1 - p)) / ((n - k + 1) * p), 2 * (n - k + 1), 2 * k) : 1;
}

export interface BlockMatch {
  /** The rows that have all the block's values, and those of them that match. */
  compared: number[];
  matched: number[];
  /** −log₂ of the probability that a stranger matches. */
  evidence: number;
  /** Whether far more rows match than the short hashes would by chance. */
  isSignificant: boolean;
  includesId: boolean;
}

/** Undefined if too many of the matches would be false. */
function matchBlock(rows: FingerprintRows, block: BlockFingerprint): BlockMatch | undefined {
  const saved = new Set(block.hashes);
  const keys = getKeys(rows, block);
  const [compared, hashes] = [[...keys.keys()], hashKeys(keys, rows.ids, block)];
  const distinct = new Set(hashes);
  const matchCount = distinct.intersection(saved).size;
  const chance = saved.size / 2 ** block.bits;
  const isSignificant = computeBinomialTail(matchCount, distinct.size, chance) < MATCH_ALPHA;
  if ((distinct.size - matchCount) * chance > MAX_FALSE_FRACTION * matchCount) return undefined;
  return {
    compared,
    matched: compared.filter((_, k) => saved.has(hashes[k])),
    evidence: -Math.log2(chance),
    isSignificant,
    includesId: block.with_id,
  };
}

/** Once one block shows that the table holds training rows, the weaker blocks count too. */
export function matchBlocks(rows: FingerprintRows, blocks: BlockFingerprint[]): BlockMatch[] {
  const matches = blocks.flatMap((block) => matchBlock(rows, block) ?? []);
  return matches.some(({ isSignificant }) => isSignificant) ? matches : [];
}
