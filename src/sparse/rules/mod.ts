// The operations that sparse arrays rewrite. Any other, and any form of these that a rule declines, gets the dense form.

import type { Kind, Node, Operation } from "../../../fusion/graph/node.ts";
import { sizeOf } from "../../../fusion/shape.ts";
import { type Behaviour, matrixOf } from "../matrix.ts";
import { contractRule } from "./contract.ts";
import { denseForm } from "./dense.ts";
import { mapRule } from "./elementwise.ts";
import { concatRule, gatherRule, padRule, reshapeRule, viewRule } from "./rearrange.ts";
import { reduceRule } from "./reduce.ts";
import { valuesAt } from "./sample.ts";

const RULES: Partial<Record<Kind, (operation: Operation, inputs: readonly Node[]) => Node | undefined>> = {
  map: mapRule,
  reduce: (operation, [x]) => reduceRule(operation, matrixOf(x)!),
  contract: contractRule,
  view: (operation, inputs) => viewRule(operation, inputs, matrixOf(inputs[0])!),
  reshape: (operation, [x]) => reshapeRule(operation, matrixOf(x)!),
  gather: gatherRule,
  pad: padRule,
  concat: concatRule,
};

export const BEHAVIOUR: Behaviour = {
  rewrite: (operation, inputs) => sizeOf(operation.shape) > 0 ? RULES[operation.kind]?.(operation, inputs) : undefined,
  dense: denseForm,
  valuesAt,
};
