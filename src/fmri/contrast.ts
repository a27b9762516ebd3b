import { InputError } from "../problems.ts";

/** A number, or a weight for each of some conditions. An unquoted `2` is both where a condition has that name. */
interface Value {
  number?: number;
  weights?: Map<string, number>;
}
type Token = { text: string; value?: Value };

/** This also bounds the depth of brackets, and so of the recursion. */
const LONGEST = 2000;
const OPERATOR = /^[-+*/()−–]/;
const BOUNDARY = /^(?:$|[\s+*/()−–-])/;
const NUMBER = /^(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/i;
const QUOTED = /^(["'`])(.*?)\1/;

function refuse(
  message: string,
  remedy = 'Write a weighted sum of conditions, such as "(win + loss) / 2 - neutral".',
): never {
  throw new InputError({ code: "bad-contrast", message, remedy });
}

/** Names may hold spaces, digits and even operators, so the known names are tried first, longest first. */
function tokenise(expression: string, conditions: readonly string[]): Token[] {
  const longestFirst = conditions.filter(Boolean).sort((a, b) => b.length - a.length);
  const isNamed = (text: string, name: string): boolean => text.toLowerCase() === name.toLowerCase();
  const namesAt = (text: string): string[] =>
    longestFirst.filter((name) => isNamed(text.slice(0, name.length), name) && BOUNDARY.test(text.slice(name.length)));
  const named = (text: string, name: string): Token => ({
    text,
    value: { weights: new Map([[name, 1]]), number: NUMBER.exec(text)?.[0] === text ? Number(text) : undefined },
  });
  const unknown = (text: string): never =>
    refuse(`"${text}" is not a condition`, `The conditions are ${conditions.join(", ")}.`);

  function next(rest: string): Token {
    const [name, ...shorter] = namesAt(rest);
    if (name) {
      const splits = (part: string): boolean => {
        const tail = rest.slice(part.length).trimStart();
        return OPERATOR.test(tail) && namesAt(tail.slice(1).trimStart()).length > 0;
      };
      if (shorter.some(splits)) {
        refuse(`"${name}" could be one condition or two`, "Put each condition's name in quotes.");
      }
      return named(rest.slice(0, name.length), name);
    }
    const quoted = QUOTED.exec(rest);
    if (quoted) return named(quoted[0], conditions.find((known) => isNamed(quoted[2], known)) ?? unknown(quoted[2]));
    if (OPERATOR.test(rest)) return { text: rest[0].replace(/[−–]/, "-") };
    const number = NUMBER.exec(rest)?.[0];
    if (number && BOUNDARY.test(rest.slice(number.length))) return { text: number, value: { number: Number(number) } };
    return unknown(rest.split(/[\s+*/()−–-]/)[0]);
  }

  const tokens: Token[] = [];
  for (let rest = expression.trim(); rest;) {
    const token = next(rest);
    tokens.push(token);
    rest = rest.slice(token.text.length).trimStart();
  }
  return tokens;
}

const MINUS_ONE: Value = { number: -1 };

function product(a: Value, b: Value): Value {
  const scale = ({ weights }: Value, { number }: Value): Value["weights"] =>
    weights && number !== undefined
      ? new Map([...weights].map(([name, weight]) => [name, number * weight]))
      : undefined;
  const [left, right] = [scale(a, b), scale(b, a)];
  if (left && right)
    refuse("either factor of a product could be the condition", "Put each condition's name in quotes.");
  if (a.number !== undefined && b.number !== undefined) return { number: a.number * b.number, weights: left ?? right };
  return { weights: left ?? right ?? refuse("two conditions cannot be multiplied") };
}

function total(a: Value, b: Value): Value {
  const number = a.number !== undefined && b.number !== undefined ? a.number + b.number : undefined;
  if (!a.weights || !b.weights) return { number: number ?? refuse("a number cannot be added to a condition") };
  const weights = new Map(a.weights);
  for (const [name, weight] of b.weights) weights.set(name, (weights.get(name) ?? 0) + weight);
  return { number, weights };
}

/** The non-zero weight of each condition in an expression such as `(win + loss) / 2 - neutral`. */
export function parseContrast(expression: string, conditions: readonly string[]): Map<string, number> {
  if (expression.length > LONGEST) refuse(`a contrast may have at most ${LONGEST} characters`);
  const tokens = tokenise(expression, conditions);
  let at = 0;
  function take(operator: string): boolean {
    const found = tokens[at]?.text === operator && tokens[at].value === undefined;
    if (found) at++;
    return found;
  }
  const unexpected = (): never =>
    refuse(at < tokens.length ? `"${tokens[at].text}" is out of place` : "it ends too soon");

  function factor(): Value {
    if (take("-")) return product(MINUS_ONE, factor());
    if (take("+")) return factor();
    if (take("(")) {
      const inner = sum();
      return take(")") ? inner : unexpected();
    }
    const value = tokens[at]?.value ?? unexpected();
    at++;
    return value;
  }
  function term(): Value {
    for (let value = factor(); ;) {
      if (take("*")) value = product(value, factor());
      else if (take("/")) {
        const divisor = factor().number ?? refuse("a condition cannot be a divisor");
        value = product(value, { number: 1 / divisor });
      } else return value;
    }
  }
  function sum(): Value {
    for (let value = term(); ;) {
      if (take("+")) value = total(value, term());
      else if (take("-")) value = total(value, product(MINUS_ONE, term()));
      else return value;
    }
  }

  const value = sum();
  if (at < tokens.length) unexpected();
  if (!value.weights) refuse("it names no condition");
  const weights = [...value.weights].filter(([, weight]) => weight !== 0);
  if (weights.some(([, weight]) => !Number.isFinite(weight))) refuse("a weight is not finite");
  return weights.length > 0 ? new Map(weights) : refuse("all of its weights are zero");
}
