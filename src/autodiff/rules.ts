// The cotangent of each input of each kind of node. These are the only derivative rules: forward mode transposes them.

import { LazuliError } from "../../fusion/errors.ts";
import * as build from "../../fusion/graph/build.ts";
import { padAxes, viewAxes } from "../../fusion/graph/layout.ts";
import type { Kind, Node } from "../../fusion/graph/node.ts";
import type { OpName } from "../../fusion/ops.ts";
import { commonShape, range, spliced } from "../../fusion/shape.ts";
import { add, div, eq, isFinite, mul, ne, select, sub } from "../core/formula.ts";
import { asRows, flipped, moved } from "../ops/views.ts";
import { DERIVATIVES } from "./scalar.ts";
import { transposeView, unbroadcast } from "./views.ts";

/**
 * `y` was made from `inputs`, and has the cotangent `g`. Gives nothing where the cotangent of `input` is 0.
 * If it `isMasked`, `y` may lie in a branch of `where` that is not taken.
 */
type Rule = (g: Node, y: Node, inputs: readonly Node[], input: number, isMasked: boolean) => Node | undefined;

/** `x` moved `by` places along an axis, towards its end if positive, with `fill` in the gap. */
function shifted(x: Node, axis: number, by: number, fill: number): Node {
  const kept = build.narrow(x, axis, Math.max(-by, 0), x.shape[axis] - Math.abs(by));
  return build.pad(
    kept,
    build.constant(fill, x.dtype),
    x.shape,
    x.shape.map((_, i) => ({ offset: i === axis ? Math.max(by, 0) : 0, step: 1 })),
  );
}

function scanBackwards(op: "add" | "multiply", x: Node, axis: number): Node {
  return flipped(build.scan(op, flipped(x, [axis]), axis), [axis]);
}

/** For each element, the product of the others along `axes`. There is no division, so zeros are no trouble. */
function productOfOthers(x: Node, axes: readonly number[]): Node {
  const rows = asRows(x, axes), last = rows.shape.length - 1, places = axes.map((_, i) => last + i);
  const before = shifted(build.scan("multiply", rows, last), last, 1, 1);
  const after = shifted(scanBackwards("multiply", rows, last), last, -1, 1);
  const shape = [...rows.shape.slice(0, last), ...axes.map((axis) => x.shape[axis])];
  return moved(build.reshape(mul(before, after), shape), places, axes);
}

/** Solves s[i] = g[i] + x[i + 1] s[i + 1] by doubling. */
function cumulativeProductRule(g: Node, y: Node, x: Node, axis: number): Node {
  let sum = g, link = shifted(x, axis, -1, 0);
  for (let reach = 1; reach < x.shape[axis]; reach *= 2) {
    sum = add(sum, build.map("scale", shifted(sum, axis, -reach, 0), link));
    link = mul(link, shifted(link, axis, -reach, 0));
  }
  return build.map("scale", sum, shifted(y, axis, 1, 1));
}

/** The cotangent of the terms of an extremum, which ties share. `total` sums over a reduction's terms, `each` repeats for them. */
function shareAmongTies(g: Node, y: Node, x: Node, total: (x: Node) => Node, each: (y: Node) => Node): Node {
  const isBest = eq(x, each(y));
  return select(isBest, each(div(g, total(build.cast(isBest, g.dtype)))), 0);
}

const reduce: Rule = (cotangent, result, [x]) => {
  const axes = result.params,
    [g, y] = [cotangent, result].map((node) => build.reshape(node, build.reducedShape(x.shape, axes, true)));
  if (result.op === "add") return build.broadcast(g, x.shape);
  if (result.op === "multiply") return build.map("scale", g, productOfOthers(x, axes));
  return shareAmongTies(g, y, x, (terms) => build.reduce("add", terms, axes, true), (same) => same);
};

/**
 * A contraction in which what is not finite in `other` counts only where it meets a cotangent that is not 0. It stays
 * a tiled product: such elements are packed as 0, and a smaller sum puts NaN back into the results that they reach.
 */
function contractMasked(g: Node, other: Node, axes: readonly number[]): Node {
  const isSound = isFinite(other), onlyInG = range(g.shape.length).filter((axis) => other.shape[axis] === 1);
  const isUsed = build.reduce("maximum", ne(g, 0), onlyInG, true);
  const isSpoiled = build.reduce("maximum", build.map("and", isUsed, build.map("not", isSound)), axes, true);
  return add(
    build.contract(g, select(isSound, other, 0), axes, true),
    select(isSpoiled, build.constant(NaN, g.dtype), 0),
  );
}

const contract: Rule = (g, y, inputs, input, isMasked) => {
  const own = inputs[input], other = inputs[1 - input], span = commonShape(own.shape, other.shape)!;
  const axes = range(span.length).filter((axis) => own.shape[axis] === 1 && span[axis] !== 1);
  const spread = build.reshape(g, build.reducedShape(span, y.params, true));
  if (axes.length === 0) return build.broadcast(build.map("scale", spread, other), own.shape);
  return build.broadcast(
    isMasked ? contractMasked(spread, other, axes) : build.contract(spread, other, axes, true),
    own.shape,
  );
};

const pad: Rule = (g, y, inputs, input) => {
  const axes = padAxes({ ...y, inputs }), [value, background] = inputs;
  if (input === 1) {
    return unbroadcast(build.pad(build.filled(0, g.dtype, value.shape), g, g.shape, axes), background.shape);
  }
  return build.view(
    g,
    value.shape,
    axes.map(({ offset, shift, step }, i) => ({ offset, shift, steps: build.along(i, axes.length, step) })),
  );
};

/** Where each piece of a concatenation starts. Adding that up anew for each would take the square of their number. */
const starts = /* @__PURE__ */ new WeakMap<readonly Node[], number[]>();

const concat: Rule = (g, { params: [axis] }, inputs, input) => {
  let end = 0;
  if (!starts.has(inputs)) starts.set(inputs, inputs.map(({ shape }) => (end += shape[axis]) - shape[axis]));
  return build.narrow(g, axis, starts.get(inputs)![input], inputs[input].shape[axis]);
};

const segment: Rule = (g, y, [x, pointers]) => {
  const each = (node: Node) => build.expand(node, pointers, y.params[0], x.shape[0]);
  const total = (terms: Node) => build.segment("add", terms, pointers, y.params[0]);
  if (y.op === "add") return each(g);
  if (y.op !== "multiply") return shareAmongTies(g, y, x, total, each);
  // The product of the other entries. A row's zeros are left out of the division and added up instead, which equals
  // their product if there is one, and is 0 if there are more.
  const isZero = eq(x, 0),
    ones = build.cast(isZero, x.dtype),
    safe = select(isZero, 1, x),
    small = select(isZero, x, 0);
  const zeros = sub(each(total(ones)), ones),
    ofZeros = select(eq(zeros, 0), 1, select(eq(zeros, 1), sub(each(total(small)), small), 0));
  return build.map(
    "scale",
    each(g),
    mul(div(each(build.segment("multiply", safe, pointers, y.params[0])), safe), ofZeros),
  );
};

function refuse(what: string, advice: string): never {
  throw new LazuliError(`cannot differentiate through ${what}: ${advice}`);
}

export const RULES: Partial<Record<Kind, Rule>> = {
  map(g, y, inputs, input) {
    const cotangent = DERIVATIVES[y.op as OpName]?.[input]?.(g, inputs, y);
    return cotangent && unbroadcast(cotangent, inputs[input].shape);
  },
  view: (g, y, inputs) => transposeView(g, viewAxes({ ...y, inputs }), inputs[0].shape),
  reshape: (g, _, [x]) => build.reshape(g, x.shape),
  pad,
  concat,
  reduce,
  contract,
  scan: (g, y, [x]) =>
    y.op === "add" ? scanBackwards("add", g, y.params[0]) : cumulativeProductRule(g, y, x, y.params[0]),
  gather(g, { op, params: [axis] }, [x, indices, pointers]) {
    const zeros = build.filled(0, g.dtype, spliced(g.shape, axis, 1, x.shape[axis]));
    return unbroadcast(build.scatter(zeros, indices, g, axis, op as build.Trust, pointers), x.shape);
  },
  scatter: (g, { op, params: [axis] }, [, indices, values, pointers], input) =>
    input === 0 ? g : build.broadcast(build.gather(g, indices, axis, op as build.Trust, pointers), values.shape),
  segment,
  expand: (g, y, [, pointers]) => build.segment("add", g, pointers, y.params[0]),
  call: () =>
    refuse("map() or zipWith()", "write the function with array operations, or give its derivative with customVjp()"),
  routine: (_, y) => refuse(y.op, "wrap its operand in stopGradient(), or give its derivative with customVjp()"),
};
