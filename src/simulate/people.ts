import { type Stream, stream } from "../numeric/random.ts";
import { sum } from "../numeric/vector.ts";
import { amountOf, applies, type ColumnScenario, type Row, type Scenario } from "./scenario.ts";

/** What the simulator knows about a person, and no table shows. */
export const HIDDEN_COLUMNS = ["trait", "subtype"];

const numbered = (prefix: string, index: number): string => `${prefix}-${String(index + 1).padStart(2, "0")}`;

function cellOf({ mean, sd, influences = [], words, where }: ColumnScenario, person: Row, random: Stream): Row[string] {
  const score = random.normal() + sum(influences.map((influence) => amountOf(influence, person)));
  if (!applies(where, person)) return "n/a";
  return words ? words[score > 0 ? 1 : 0] : Number((mean + sd * score).toPrecision(3));
}

export function peopleOf({ groups, perGroup, ages = [20, 60], columns = {} }: Scenario, seed: number): Row[] {
  return Array.from({ length: groups.length * perGroup }, (_, index) => {
    const pair = Math.floor(index / groups.length);
    const [shared, own] = [stream(seed, "pair", pair), stream(seed, "person", index)];
    const person: Row = {
      participant_id: numbered("sub", index),
      group: groups[index % groups.length],
      ...(groups.length > 1 && { pair: pair + 1 }),
      age: ages[0] + shared.below(ages[1] - ages[0] + 1),
      sex: shared.below(2) ? "F" : "M",
      trait: own.normal(),
      subtype: (pair % 3) + 1,
    };
    for (const [name, column] of Object.entries(columns)) person[name] = cellOf(column, person, own);
    return person;
  });
}

/** A person's samples. `sample` names the files of each. */
export function samplesOf({ conditions, trials }: Scenario, person: Row): Row[] {
  const id = person.participant_id;
  if (!conditions) return [person];
  if (!trials) return conditions.map((condition) => ({ ...person, condition, sample: `${id}_${condition}` }));
  const perRun = trials.perRun * conditions.length;
  return Array.from({ length: trials.runs * perRun }, (_, trial) => ({
    ...person,
    run: Math.floor(trial / perRun) + 1,
    condition: conditions[trial % conditions.length],
    sample: `${id}_${numbered("trial", trial)}`,
  }));
}
