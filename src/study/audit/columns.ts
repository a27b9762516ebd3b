/** Judges the candidate features of a table by their values. What chance explains depends on their number. */
import type { Column } from "../../numeric/column.ts";
import { createAmountTest } from "./amount-recoding.ts";
import { isBeyondChance, type Recoding } from "./chance.ts";
import { MAX_CODE_COUNT, testAgainstClasses } from "./class-recoding.ts";
import { type CounterKind, createCounterTest, type RowOrder } from "./row-counters.ts";
import { createStructuralTest, type StructuralValue, selectRevealing } from "./structural-values.ts";

/** With more shuffled counters than this, the table holds ranks. */
const MAX_SHUFFLED_COUNTER_COUNT = 3;

export interface ColumnAudit {
  inspect(column: Column): void;
  listRowCounters(): Map<string, CounterKind>;
  /** The columns, other than row counters, that give away the target. Each description completes "The column …". */
  listRecodings(): Map<string, string>;
}

function createRecodingTest(target: Column): (column: Column) => Recoding | undefined {
  const { levels } = target;
  if (levels) return (column) => testAgainstClasses(column, { ...target, levels });
  const testAmounts = createAmountTest(target);
  return (column) => {
    const description = testAmounts(column);
    return description ? { description, logChance: -Infinity } : undefined;
  };
}

/** Whether a column has few enough values to match a set of classes by chance. */
const hasFewValues = ({ values, levels }: Column): boolean =>
  levels !== undefined || new Set(values.subarray(0, 2 * MAX_CODE_COUNT)).size <= MAX_CODE_COUNT;

/** Without `rowOrder` no column is a row counter. */
export function createColumnAudit(target: Column | undefined, rowOrder?: RowOrder): ColumnAudit {
  const testRecoding = target && createRecodingTest(target);
  const testStructure = target?.levels && createStructuralTest(target);
  const testCounter = rowOrder && createCounterTest(rowOrder);
  const recodings = new Map<string, Recoding>();
  const structuralValues: StructuralValue[] = [];
  const counters = new Map<string, CounterKind>();
  let candidateCount = 0;

  function listRowCounters(): Map<string, CounterKind> {
    const hasRanks = [...counters.values()].filter((kind) => kind === "shuffled").length > MAX_SHUFFLED_COUNTER_COUNT;
    return new Map([...counters].filter(([, kind]) => kind !== "shuffled" || !hasRanks));
  }

  function describeStructuralValue({ name, classes, markedRows, rowCount }: StructuralValue): [string, string] {
    const [fixed, marked] = classes.map((label) => target?.levels?.[label]);
    return [
      name,
      `has one value throughout "${fixed}", and another in ${markedRows.length} of ${rowCount} rows of "${marked}"`,
    ];
  }

  return {
    inspect(column) {
      const [counterKind, recoding] = [testCounter?.(column), testRecoding?.(column)];
      if (counterKind) counters.set(column.name, counterKind);
      if (recoding) recodings.set(column.name, recoding);
      structuralValues.push(...(testStructure?.(column) ?? []).filter((match) => isBeyondChance(match)));
      if (hasFewValues(column)) candidateCount++;
    },
    listRowCounters,
    listRecodings() {
      const isCertain = (match: Pick<Recoding, "logChance">): boolean => isBeyondChance(match, candidateCount);
      const descriptions = new Map(selectRevealing(structuralValues.filter(isCertain)).map(describeStructuralValue));
      for (const [name, recoding] of recodings) if (isCertain(recoding)) descriptions.set(name, recoding.description);
      for (const name of listRowCounters().keys()) descriptions.delete(name);
      return descriptions;
    },
  };
}
