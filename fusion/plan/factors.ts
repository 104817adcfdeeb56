// A reshape that merges axes is read with no division if its consumer runs one loop for each of the merged axes.
// These are the lengths of those loops, passed on from inputs to results.

import { viewAxes } from "../graph/layout.ts";
import { needsOwnKernel } from "../graph/node.ts";
import { type Shape, stridesOf } from "../shape.ts";
import type { Vertex } from "./vertex.ts";

type Factors = readonly (readonly number[])[];

/** The factors of `shape` that suit `inputs`, which broadcast to it. */
export function jointFactors(shape: Shape, inputs: readonly Vertex[]): Factors {
  return shape.map((length, axis) => {
    let factors: readonly number[] = [length];
    for (const input of inputs) {
      const own = axis - shape.length + input.shape.length;
      if (input.shape[own] === length && input.factors[own].length > factors.length) factors = input.factors[own];
    }
    return factors;
  });
}

function reshapedFactors(shape: Shape, input: Vertex): Factors {
  const cuts = stridesOf(input.factors.flat());
  return stridesOf(shape).map((stride, axis) => {
    const factors = [];
    let top = stride * shape[axis];
    for (const cut of cuts) {
      if (cut <= stride || cut >= top || top % cut !== 0 || cut % stride !== 0) continue;
      factors.push(top / cut);
      top = cut;
    }
    return [...factors, top / stride];
  });
}

export function factorsOf(vertex: Vertex): Factors {
  const { kind, shape, inputs } = vertex;
  if (kind === "reshape" && vertex.size > 0 && !needsOwnKernel(inputs[0].kind)) {
    if (inputs[0].kind !== "buffer") return reshapedFactors(shape, inputs[0]);
  }
  if (kind === "map" || kind === "call") return jointFactors(shape, inputs);
  if (vertex.reduces) {
    const factors = jointFactors(vertex.span, inputs);
    return vertex.keptAxes.map((axis, i) => shape[i] === 1 ? [1] : factors[axis]);
  }
  if (kind === "gather") return jointFactors(shape, [inputs[1]]);
  const axes = kind === "view" ? viewAxes(vertex) : [];
  return shape.map((length, axis) => {
    const source = axes.findIndex(({ steps }, i) => steps[axis] !== 0 && inputs[0].shape[i] === length);
    return source < 0 ? [length] : inputs[0].factors[source];
  });
}
