// V8 moves an invariant out of a loop only if the loop's body runs before every exit. In a `for` loop it does not, so
// constants are built, and even divisions done, on every turn. This AssemblyScript transform turns each into
// `if (test) do { body; step } while (test)`.
import { Node, NodeKind } from "assemblyscript";

const childrenOf = (node) =>
  Object.values(node).flatMap((value) => [value].flat().filter((one) => one instanceof Node));

/** A `continue` would skip the step. */
const continues = (node) => node.kind === NodeKind.Continue || childrenOf(node).some(continues);

function inverted(node) {
  if (Array.isArray(node)) return node.map(inverted);
  if (!(node instanceof Node)) return node;
  for (const [key, value] of Object.entries(node)) node[key] = inverted(value);
  if (node.kind !== NodeKind.For || !node.condition || continues(node.body)) return node;
  const { initializer, condition, incrementor, body, range } = node;
  const block = (...statements) => Node.createBlockStatement(statements.filter(Boolean), range);
  const loop = Node.createDoStatement(
    block(body, incrementor && Node.createExpressionStatement(incrementor)),
    condition,
    range,
  );
  return block(initializer, Node.createIfStatement(condition, loop, null, range));
}

export const invertLoops = {
  afterParse({ sources }) {
    for (const source of sources) if (!source.isLibrary) source.statements = inverted(source.statements);
  },
};
