// Puts a graph in order, with no recursion.

import { isInput, type Node } from "./node.ts";

let epoch = 0;

/** Everything that `roots` depend on, inputs first. Sets each node's `position` there, and its `uses` within. */
export function sortedGraph(roots: readonly Node[]): Node[] {
  const mark = ++epoch, order: Node[] = [];
  for (let i = 0; i < roots.length; i++) {
    // The stack is a list through the nodes on it, whose `position` is meanwhile that of their next input.
    let node = roots[i].mark === mark ? undefined : roots[i].enter(mark, undefined);
    while (node !== undefined) {
      if (node.position < node.inputs.length) {
        const input: Node = node.inputs[node.position++];
        if (input.mark !== mark) node = input.enter(mark, node);
        input.uses++;
        continue;
      }
      const { reader } = node;
      node.reader = undefined;
      node.position = order.push(node) - 1;
      node = reader;
    }
  }
  return order;
}

/** The size of the arrays that a graph reads and makes. */
export function operandBytes(order: readonly Node[], outputs: readonly Node[]): number {
  const operands = [...order.filter(isInput), ...outputs];
  return operands.reduce((sum, node) => sum + node.bytes, 0);
}
