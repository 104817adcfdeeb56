// Turns operands into nodes of one dtype.

import { type DType, DTYPES, isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { cast, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { describe, fail } from "./check.ts";
import { NDArray, nodeOf, Scalar } from "./ndarray.ts";
import type { Operand } from "./types.ts";

/** An operand in its own dtype. */
export function toNode(x: Operand): Node {
  if (x instanceof NDArray) return nodeOf(x);
  if (typeof x === "number") return scalar(x, "float64");
  if (typeof x === "boolean") return scalar(Number(x), "bool");
  return fail(
    DTypeError,
    `an operand must be an NDArray, a number or a boolean, but is ${describe(x)}. Use array() to make one.`,
  );
}

export function promoteTypes(a: DType, b: DType): DType {
  if (a === b) return a;
  const [low, high] = DTYPES[a].code < DTYPES[b].code ? [a, b] : [b, a];
  return low === "int32" && high === "uint32" ? "int64" : high;
}

/** The dtype in which operands are combined. A number takes that of the arrays, if it is of their kind. */
export function commonType(operands: readonly Operand[]): DType {
  let dtype: DType | undefined, hasWhole = false, hasFraction = false;
  for (let i = 0; i < operands.length; i++) {
    const x = operands[i];
    if (typeof x === "number" || x instanceof Scalar) {
      if (typeof x === "number" ? Number.isInteger(x) : x.isWhole) hasWhole = true;
      else hasFraction = true;
    } else {
      const own = x instanceof NDArray ? x.dtype : toNode(x).dtype;
      dtype = dtype === undefined ? own : promoteTypes(dtype, own);
    }
  }
  if (dtype === undefined || (hasFraction && !isFloat(dtype))) return "float64";
  return hasWhole && dtype === "bool" ? "int64" : dtype;
}

/** The node of an array whose dtype is its own, unlike that of a number. */
export function plainNodeOf(x: Operand): Node | undefined {
  return x?.constructor === NDArray ? nodeOf(x as NDArray) : undefined;
}

/** `x`, in the usual case that it meets `node` with no promotion. */
export function partnerOf(node: Node, x: Operand): Node | undefined {
  if (typeof x === "number") return isFloat(node.dtype) ? scalar(x, node.dtype) : undefined;
  const own = plainNodeOf(x);
  return own?.dtype === node.dtype ? own : undefined;
}

export function floatType(dtype: DType): DType {
  return isFloat(dtype) ? dtype : "float64";
}

export function checkFits(value: number | bigint, dtype: DType): void {
  const { min, max } = DTYPES[dtype];
  if (isFloat(dtype) || ((typeof value === "bigint" || Number.isInteger(value)) && value >= min && value <= max)) {
    return;
  }
  fail(DTypeError, `${value} does not fit ${dtype}. Use astype() to convert the array to a dtype that holds it.`);
}

/** An operand as `dtype`. An array is cast, but a number must fit. */
export function toNodeAs(x: Operand, dtype: DType): Node {
  if (typeof x === "number") {
    checkFits(x, dtype);
    return scalar(x, dtype);
  }
  if (x instanceof Scalar && !isFloat(dtype)) x.demand(dtype);
  return cast(toNode(x), dtype);
}

export function toFloatNode(x: Operand): Node {
  const node = toNode(x);
  return cast(node, floatType(node.dtype));
}

/** An operand that goes into an array of `dtype`. Floats may be rounded, but nothing is truncated or wrapped. */
export function toNodeFor(x: Operand, dtype: DType): Node {
  const own = typeof x === "number" || x instanceof Scalar ? dtype : toNode(x).dtype;
  if (isFloat(dtype) || promoteTypes(own, dtype) === dtype) return toNodeAs(x, dtype);
  return fail(DTypeError, `cannot put ${own} values into a ${dtype} array. Use astype() on one of them.`);
}

/** An operand that holds indices. */
export function toIndexNode(x: Operand): Node {
  const node = typeof x === "number" || x instanceof Scalar ? toNodeAs(x, "int32") : toNode(x);
  if (isFloat(node.dtype) || node.dtype === "bool") {
    fail(DTypeError, `indices must be integers, but are ${node.dtype}. Use astype().`);
  }
  return node;
}
