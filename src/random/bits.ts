// Counter-based random numbers: element `i` is a hash of the key and `i`. So they are lazy, fuse into their readers,
// and have the same bits on every back end and any number of threads.

import type { DType } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { cast, constant, iota, map, reshape, scalar, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, type Shape, sizeOf } from "../../fusion/shape.ts";
import { checkSize, describe, fail } from "../core/check.ts";
import { add, binary, lt, mul, sub } from "../core/formula.ts";
import { NDArray, nodeOf } from "../core/ndarray.ts";

/** Gives 32 random bits for each element, from one of a key's streams. */
export type Bits = (stream: number) => Node;

export function keyNode(key: unknown): Node {
  if (key instanceof NDArray && key.dtype === "uint32" && sameShape(key.shape, [2])) return nodeOf(key);
  return fail(DTypeError, `needs a key from random.key() or random.split(), but got ${describe(key)}`);
}

/** What hashes counters with one of the key's streams. */
export function hashOf(key: Node): (counters: Node, stream: number) => Node {
  const first = view(key, [], [{ offset: 0, steps: [] }]), second = view(key, [], [{ offset: 1, steps: [] }]);
  return (counters, stream) => map("threefry", first, second, constant(stream, "uint32"), counters);
}

export function bitsOf(key: unknown, shape: Shape): Bits {
  const hash = hashOf(keyNode(key));
  checkSize(shape);
  const counters = reshape(cast(iota(sizeOf(shape)), "uint32"), shape);
  return (stream) => hash(counters, stream);
}

function topBits(bits: Node, count: number, dtype: DType): Node {
  return cast(cast(binary("shiftRight", bits, 32 - count), "int32"), dtype);
}

/** Evenly spaced in [0, 1), with all the precision of the dtype. It takes two streams from `stream` on. */
export function unit(bits: Bits, stream: number, dtype: DType): Node {
  if (dtype === "float32") return mul(topBits(bits(stream), 24, dtype), 2 ** -24);
  return mul(add(mul(topBits(bits(stream), 26, dtype), 2 ** 27), topBits(bits(stream + 1), 27, dtype)), 2 ** -53);
}

/** One minus `unit`, so in (0, 1]. Small `float32` values use all 32 bits, which takes normals out to 6.7σ. */
export function positiveUnit(bits: Bits, dtype: DType): Node {
  if (dtype === "float64") return sub(1, unit(bits, 0, dtype));
  return mul(add(cast(map("not", bits(0)), dtype), 0.5), 2 ** -32);
}

/** The top word of 64 random bits times `count`, so that no value below it is favoured by more than 2⁻³². */
export function below(bits: Bits, count: number): Node {
  const sixteen = constant(16, "uint32"), mask = constant(0xffff, "uint32"), span = scalar(count, "uint32");
  const high = (x: Node) => map("shiftRight", x, sixteen), low = (x: Node) => map("and", x, mask);
  const upper = bits(0), lower = bits(1);
  if (count <= 2 ** 16) {
    // Long multiplication by one 16-bit digit.
    const step = (carry: Node, digit: Node) => high(add(mul(digit, span), carry));
    return [high(lower), low(upper), high(upper)].reduce(step, high(mul(low(lower), span)));
  }
  const [a, b] = [high(span), low(span)];
  function upperProduct(x: Node): Node {
    const c = high(x), d = low(x), first = add(mul(c, b), high(mul(d, b))), second = add(mul(d, a), low(first));
    return add(add(mul(c, a), high(first)), high(second));
  }
  const middle = mul(upper, span);
  return add(upperProduct(upper), cast(lt(add(middle, upperProduct(lower)), middle), "uint32"));
}
