import { matrixFrom, transpose } from "../numeric/matrix.ts";
import { groupIndices } from "../numeric/vector.ts";
import { InputError, type Problem } from "../problems.ts";
import { solveAssignment } from "./assignment.ts";
import { standardDeviation } from "./descriptive.ts";

export interface MatchOptions<Person> {
  /** Variables on which a pair must agree. */
  exact?: readonly (keyof Person & string)[];
  /** Numeric variables on which a pair should be close. Each counts in standard deviations over cases and pool. */
  distance?: readonly (keyof Person & string)[];
}

export interface Matching<Person> {
  /** In the order of the cases. */
  pairs: { case: Person; control: Person; distance: number }[];
  /** The cases left over where too few controls agree on the exact variables. */
  unmatched: Person[];
}

const textOf = (value: unknown): string => (Number.isNaN(value) ? "" : String(value ?? "").trim());
/** Tables that were read as text hold their numbers as text. */
const numberOf = (value: unknown): number => Number(textOf(value) || Number.NaN);

function problemsOf<Person>(
  list: string,
  people: readonly Person[],
  { exact = [], distance = [] }: MatchOptions<Person>,
): Problem[] {
  const lacking = (name: string, what: string, isValid: (person: Person) => boolean): Problem[] => {
    const first = people.findIndex((person) => !isValid(person));
    return first < 0
      ? []
      : [{ code: "matching-value", key: `${list}[${first}].${name}`, message: `matching needs ${what} here` }];
  };
  return [
    ...exact.flatMap((name) => lacking(name, "a value", (person) => textOf(person[name]) !== "")),
    ...distance.flatMap((name) => lacking(name, "a number", (person) => Number.isFinite(numberOf(person[name])))),
  ];
}

/** One control for each case, none twice, with the least total Euclidean distance (Rosenbaum 1989). */
export function matchControls<Person extends object>(
  cases: readonly Person[],
  pool: readonly Person[],
  options: MatchOptions<Person>,
): Matching<Person> {
  const problems = [...problemsOf("cases", cases, options), ...problemsOf("pool", pool, options)];
  if (problems.length > 0) throw new InputError(problems);
  const { exact = [], distance = [] } = options;
  const everyone = [...cases, ...pool];
  const variables = distance.map((name) => {
    const values = Float64Array.from(everyone, (person) => numberOf(person[name]));
    const sd = standardDeviation(values) || 1;
    return values.map((value) => value / sd);
  });
  const between = (a: number, b: number): number =>
    Math.sqrt(variables.reduce((total, values) => total + (values[a] - values[b]) ** 2, 0));
  const controlOf = new Map<number, number>();
  const strata = groupIndices(everyone.length, (i) => JSON.stringify(exact.map((name) => textOf(everyone[i][name]))));
  for (const members of strata.values()) {
    const [own, controls] = [members.filter((i) => i < cases.length), members.filter((i) => i >= cases.length)];
    const cost = matrixFrom(own.map((a) => controls.map((b) => between(a, b))));
    if (own.length <= controls.length)
      for (const [i, j] of solveAssignment(cost).entries()) controlOf.set(own[i], controls[j]);
    else for (const [j, i] of solveAssignment(transpose(cost)).entries()) controlOf.set(own[i], controls[j]);
  }
  return {
    pairs: [...controlOf]
      .sort(([a], [b]) => a - b)
      .map(([a, b]) => ({ case: everyone[a], control: everyone[b], distance: between(a, b) })),
    unmatched: cases.filter((_, i) => !controlOf.has(i)),
  };
}
