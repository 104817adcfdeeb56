// Python's arithmetic on plain integers, which is exact at any size.

import * as binary from "../ops/binary.ts";
import { abs, bitwiseInvert, negative, square } from "../ops/unary.ts";

/** It gives nothing where the result is no integer, or is far past every dtype. */
type Rule = (a: bigint, b: bigint) => bigint | undefined;

const MAX_BITS = 1100;

function remainder(a: bigint, b: bigint): bigint {
  return (a % b + b) % b;
}

function rulesOf(): ReadonlyMap<unknown, Rule> {
  return new Map<unknown, Rule>([
    [negative, (a) => -a],
    [abs, (a) => a < 0 ? -a : a],
    [square, (a) => a * a],
    [bitwiseInvert, (a) => ~a],
    [binary.add, (a, b) => a + b],
    [binary.subtract, (a, b) => a - b],
    [binary.multiply, (a, b) => a * b],
    [binary.floorDivide, (a, b) => b ? (a - remainder(a, b)) / b : undefined],
    [binary.remainder, (a, b) => b ? remainder(a, b) : undefined],
    [binary.pow, (a, b) => b >= 0 && b <= MAX_BITS ? a ** b : undefined],
    [binary.bitwiseAnd, (a, b) => a & b],
    [binary.bitwiseOr, (a, b) => a | b],
    [binary.bitwiseXor, (a, b) => a ^ b],
    [binary.bitwiseLeftShift, (a, b) => b >= 0 ? a << (b < MAX_BITS ? b : BigInt(MAX_BITS)) : undefined],
    [binary.bitwiseRightShift, (a, b) => b >= 0 ? a >> b : undefined],
  ]);
}

let rules: ReturnType<typeof rulesOf> | undefined;

/** `f` of these integers, if it has a rule. */
export function exactly(f: unknown, operands: readonly (number | bigint)[]): bigint | undefined {
  const rule = (rules ??= rulesOf()).get(f), [a, b] = operands.map(BigInt);
  return rule?.length === operands.length ? rule(a, b) : undefined;
}
