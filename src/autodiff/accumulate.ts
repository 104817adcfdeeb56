// Adds up the cotangents that reach one node.

import { concat, filled, narrow } from "../../fusion/graph/build.ts";
import { padAxes } from "../../fusion/graph/layout.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { spliced } from "../../fusion/shape.ts";
import { add } from "../core/formula.ts";
import { bounded } from "../core/runtime.ts";

/** A cotangent that is 0 but for one stretch of one axis. */
interface Patch {
  readonly axis: number;
  readonly start: number;
  value: Node;
}

function patchOf(node: Node): Patch | undefined {
  const [value, background] = node.inputs;
  if (node.kind !== "pad" || background?.kind !== "constant" || background.payload !== 0) return;
  const axes = padAxes(node), axis = node.shape.findIndex((length, i) => length !== value.shape[i]);
  if (axis < 0 || node.shape.some((length, i) => i > axis && length !== value.shape[i])) return;
  const { offset, shift, step } = axes[axis];
  if (step !== 1 || (shift && shift.kind !== "scalar")) return;
  return { axis, start: offset + Number(shift?.payload ?? 0), value };
}

/** In pairs, so that the graph stays shallow however many there are. */
function sum(terms: readonly Node[]): Node {
  const half = terms.length >> 1;
  return half === 0 ? terms[0] : bounded(add(sum(terms.slice(0, half)), sum(terms.slice(half))));
}

/**
 * The cotangents of disjoint slices become one concatenation, so that each is computed straight into its place: the
 * gradient by a flat weight vector then needs no copy of any layer's.
 */
export function accumulate(terms: readonly Node[]): Node {
  const found = terms.map(patchOf), axis = found.find((patch) => patch)?.axis;
  if (axis === undefined) return sum(terms);
  const others = terms.filter((_, i) => found[i]?.axis !== axis), patches: Patch[] = [];
  const endOf = (patch?: Patch) => patch ? patch.start + patch.value.shape[axis] : 0;
  for (const patch of (found.filter((patch) => patch?.axis === axis) as Patch[]).sort((a, b) => a.start - b.start)) {
    const last = patches.at(-1);
    if (patch.start >= endOf(last)) patches.push(patch);
    else if (patch.start === last!.start && endOf(patch) === endOf(last)) {
      last!.value = bounded(add(last!.value, patch.value));
    } else return sum(terms);
  }

  const { dtype, shape } = terms[0], rest = others.length > 0 ? sum(others) : undefined, pieces: Node[] = [];
  const part = (start: number, end: number) =>
    rest ? narrow(rest, axis, start, end - start) : filled(0, dtype, spliced(shape, axis, 1, end - start));
  patches.forEach((patch, i) => {
    pieces.push(
      part(endOf(patches[i - 1]), patch.start),
      rest ? add(patch.value, part(patch.start, endOf(patch))) : patch.value,
    );
  });
  return concat([...pieces, part(endOf(patches.at(-1)), shape[axis])], axis);
}
