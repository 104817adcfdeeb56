// Rewrites the graph before it is scheduled. No rule changes the value of an elementwise result.

import { viewAxes } from "../graph/layout.ts";
import { isInput, type Node, NONE, type Operation, takesArgument } from "../graph/node.ts";
import { intern } from "../ir/intern.ts";
import { MAX_LENGTH, sameShape, stridesOf } from "../shape.ts";
import { isBoundByArithmetic } from "./strategy.ts";
import { Vertex } from "./vertex.ts";

/** Gives a better vertex with the same value, or nothing. */
type Rule = (vertex: Vertex) => Vertex | undefined;

/** Makes a vertex, or finds the equal one that was made before. */
function vertexOf(operation: Operation, inputs: readonly Vertex[]): Vertex {
  const { kind, op, dtype, shape, params, payload } = operation;
  const value = kind === "constant" ? Object.is(payload, -0) ? "-0" : payload : "";
  const key = `${kind} ${op} ${dtype} ${shape} ${params} ${value} ${inputs.map((input) => input.id)}`;
  return intern(key, () => {
    const vertex = new Vertex(operation, inputs);
    for (const rule of RULES) {
      const better = rule(vertex);
      if (better) return better;
    }
    return vertex;
  });
}

const RULES: readonly Rule[] = [
  /** Gives an expansion the list of each entry's row, which is computed only if it turns out to be read. */
  function addRows(vertex) {
    const { kind, inputs, shape } = vertex;
    if (kind !== "expand" || inputs.length > 2) return;
    const rows = vertexOf({ ...vertex, kind: "rows", dtype: "int32", shape: [shape[0]] }, [inputs[1]]);
    return vertexOf(vertex, [...inputs, rows]);
  },

  function mergeReshapes(vertex) {
    const [input] = vertex.inputs;
    if (vertex.kind !== "reshape") return;
    if (sameShape(vertex.shape, input.shape)) return input;
    return input.kind === "reshape" ? vertexOf(vertex, input.inputs) : undefined;
  },

  /** A sparse row's sum of products gets the factors as inputs, as a contraction has them. */
  function findSparseContraction(vertex) {
    const { kind, op, inputs: [product, pointers, second] } = vertex;
    if (kind !== "segment" || op !== "add" || second || product.kind !== "map" || product.op !== "multiply") return;
    const [a, b] = product.inputs;
    const isPerEntry = ({ shape }: Vertex) => shape.length === product.shape.length && shape[0] === product.shape[0];
    return isPerEntry(a) && isPerEntry(b) ? vertexOf(vertex, [a, pointers, b]) : undefined;
  },

  /**
   * A sum of products of two broadcast operands is a matrix product. Large sums of squares gain its fused multiply-add
   * too; other terms might have cancelled exactly, had they been rounded.
   */
  function findContraction(vertex) {
    const [product] = vertex.inputs;
    if (vertex.kind !== "reduce" || vertex.op !== "add" || product.kind !== "map" || product.op !== "multiply") return;
    if (product.inputs.some((input) => input.shape.length !== product.shape.length)) return;
    const contraction = new Vertex({ ...vertex, kind: "contract" }, product.inputs);
    const { strategy, inputs: [a, b] } = contraction;
    const isDistance = a === b && strategy === "lanes" && isBoundByArithmetic(contraction);
    return strategy === "tiles" || isDistance ? contraction : undefined;
  },

  /** Reductions that differ only in whether they keep their axes are one. */
  function shareReductions(vertex) {
    const { kind, op, params, inputs } = vertex;
    if (!vertex.reduces || vertex.size > MAX_LENGTH) return;
    const first = intern(`any ${kind} ${op} ${params} ${inputs.map((input) => input.id)}`, () => vertex);
    return first === vertex ? undefined : vertexOf({ ...vertex, kind: "reshape", op: "", params: NONE }, [first]);
  },
];

/** Whether a view has its source's elements in their order, as one that only adds or drops axes of length 1 does. */
function keepsOrder(view: Vertex): boolean {
  const axes = viewAxes(view), [source] = view.inputs, strides = stridesOf(source.shape);
  const strideOf = (axis: number) => axes.reduce((sum, { steps }, i) => sum + steps[axis] * strides[i], 0);
  return view.size === source.size && axes.every(({ offset, shift }) => offset === 0 && !shift) &&
    stridesOf(view.shape).every((stride, axis) => view.shape[axis] === 1 || strideOf(axis) === stride);
}

/** The vertex whose memory this one can share. */
export function storageOf(vertex: Vertex): Vertex {
  while (vertex.kind === "reshape" || (vertex.kind === "view" && keepsOrder(vertex))) vertex = vertex.inputs[0];
  return vertex;
}

export interface Graph {
  /** The buffers, in the order of the plan's inputs. */
  readonly inputs: readonly Vertex[];
  readonly outputs: readonly Vertex[];
  /** What the outputs depend on, inputs first. */
  readonly order: readonly Vertex[];
}

/** Copies a sorted graph of nodes, sharing equal parts and applying the rules. */
export function simplify(nodes: readonly Node[], wanted: readonly Node[]): Graph {
  const copies: Vertex[] = [], inputs: Vertex[] = [];
  let args = 0;
  for (const node of nodes) {
    const operands = node.inputs.map((input) => copies[input.position]);
    if (isInput(node)) {
      const { dtype, shape } = node;
      inputs.push(new Vertex({ kind: "buffer", op: "", dtype, shape, params: NONE, payload: 0 }, NONE, inputs.length));
      copies.push(inputs[inputs.length - 1]);
    } else copies.push(takesArgument(node) ? new Vertex(node, operands, args++) : vertexOf(node, operands));
  }

  const outputs = wanted.map((node) => storageOf(copies[node.position]));
  const needed = new Set(outputs);
  for (const vertex of needed) for (const input of vertex.inputs) needed.add(input);
  return { inputs, outputs, order: [...needed].sort((a, b) => a.id - b.id) };
}
