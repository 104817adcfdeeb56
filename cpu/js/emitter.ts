// Prints primitives as JavaScript. A `bool` is a boolean, an `int64` a bigint, and all else a number.

import { type DType, DTYPES, type Element, isFloat, toElement } from "../../fusion/dtype.ts";
import { type Variable, Writer } from "../../fusion/loops/writer.ts";
import type { Emitter, HostFunction, Primitive } from "../../fusion/math/term.ts";

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** `a + b` as a `float32`, after a nudge towards what its `float64` sum has lost. */
function breakTie(a: number, b: number): number {
  const sum = a + b, part = sum - a, lost = a - (sum - part) + (b - part);
  return Math.fround(sum + Math.sign(lost) * Math.abs(sum) * 2 ** -50);
}

/** What the printed code calls, by these names. */
export const HELPERS = {
  roundEven(x: number): number {
    const nearest = Math.round(x);
    return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
  },
  copysign: (x: number, sign: number): number => sign < 0 || 1 / sign < 0 ? -Math.abs(x) : Math.abs(x),
  /** Of `float32` values. Rounding twice goes wrong only where the first rounding ends halfway between two of them. */
  multiplyAdd(a: number, b: number, c: number): number {
    const sum = a * b + c, rounded = Math.fround(sum), other = sum + (sum - rounded);
    return Math.fround(other) !== other || other === rounded ? rounded : breakTie(a * b, c);
  },
  pow2(exponent: number): number {
    bits.setInt32(0, exponent + 1023 << 20);
    bits.setInt32(4, 0);
    return bits.getFloat64(0);
  },
  exponent(x: number): number {
    bits.setFloat64(0, x);
    return (bits.getInt32(0) >>> 20) - 1023;
  },
  toInt64(x: number): bigint {
    if (Math.abs(x) < 2 ** 63) return BigInt(Math.trunc(x));
    return x > 0 ? DTYPES.int64.max as bigint : x < 0 ? DTYPES.int64.min as bigint : 0n;
  },
};

const WRAP: Record<DType, (text: string) => string> = {
  bool: (text) => text,
  uint8: (text) => `(${text}) & 255`,
  int32: (text) => `(${text}) | 0`,
  uint32: (text) => `(${text}) >>> 0`,
  int64: (text) => `BigInt.asIntN(64, ${text})`,
  float32: (text) => `Math.fround(${text})`,
  float64: (text) => text,
};

const COMPARISONS: Partial<Record<Primitive, string>> = { equal: "===", notEqual: "!==", less: "<", lessEqual: "<=" };

/** The text of a primitive whose result may need rounding or wrapping, or nothing. */
function inexact(op: Primitive, dtype: DType, a: string, b: string): string | undefined {
  const isNumber = dtype !== "int64";
  switch (op) {
    case "add":
      return `${a} + ${b}`;
    case "subtract":
      return `${a} - ${b}`;
    case "multiply":
      return isNumber && !isFloat(dtype) ? `Math.imul(${a}, ${b})` : `${a} * ${b}`;
    case "divide":
      return `${a} / ${b}`;
    case "negative":
      return `-${a}`;
    case "abs":
      return isNumber ? `Math.abs(${a})` : `${a} < 0 ? -${a} : ${a}`;
    case "sqrt":
      return `Math.sqrt(${a})`;
    case "and":
      return dtype === "bool" ? `${a} && ${b}` : `${a} & ${b}`;
    case "or":
      return dtype === "bool" ? `${a} || ${b}` : `${a} | ${b}`;
    case "xor":
      return dtype === "bool" ? `${a} !== ${b}` : `${a} ^ ${b}`;
    case "not":
      return dtype === "bool" ? `!${a}` : `~${a}`;
    case "shiftLeft":
      return `${a} << ${b}`;
    case "shiftRight":
      return `${a} ${dtype === "uint32" ? ">>>" : ">>"} ${b}`;
    case "pow2":
      return `pow2(${a})`;
  }
}

function exact(op: Primitive, dtype: DType, a: string, b: string, c: string): string {
  switch (op) {
    case "floor":
    case "ceil":
    case "trunc":
      return `Math.${op}(${a})`;
    case "round":
      return `roundEven(${a})`;
    case "minimum":
      return isFloat(dtype) ? `Math.min(${a}, ${b})` : exact("atMost", dtype, a, b, c);
    case "maximum":
      return isFloat(dtype) ? `Math.max(${a}, ${b})` : exact("atLeast", dtype, a, b, c);
    case "atLeast":
      return `${a} < ${b} ? ${b} : ${a}`;
    case "atMost":
      return `${b} < ${a} ? ${b} : ${a}`;
    case "select":
      return `${a} ? ${b} : ${c}`;
    case "multiplyAdd":
      return `multiplyAdd(${a}, ${b}, ${c})`;
    case "copysign":
      return `copysign(${a}, ${b})`;
    default:
      return `exponent(${a})`;
  }
}

function castText({ name, dtype: from }: Variable, to: DType): string {
  if (to === "bool") return `${name} !== ${from === "int64" ? "0n" : "0"}`;
  if (from === "bool") return to === "int64" ? `${name} ? 1n : 0n` : `${name} ? 1 : 0`;
  if (to === "int64") return isFloat(from) ? `toInt64(${name})` : `BigInt(${name})`;
  if (from === "int64") return WRAP[to](isFloat(to) ? `Number(${name})` : `Number(BigInt.asIntN(32, ${name}))`);
  if (!isFloat(from) || isFloat(to)) return WRAP[to](name);
  const { min, max } = DTYPES[to === "uint8" ? "int32" : to];
  return WRAP[to](`Math.min(Math.max(${name}, ${min}), ${max})`);
}

/** The WebAssembly whose bits JS must give. Asking it may start it, so it is asked only when that matters. */
export interface Twin {
  readonly fuses: boolean;
}

export class JsEmitter extends Writer implements Emitter<Variable> {
  constructor(readonly twin: Twin) {
    super("const", "let");
  }

  get fuses(): boolean {
    return this.twin.fuses;
  }

  literal(value: Element, dtype: DType): Variable {
    const element = toElement(value, dtype);
    const text = Object.is(element, -0) ? "-0" : dtype === "int64" ? `${element}n` : `${element}`;
    return { dtype, name: dtype === "bool" ? `${element !== 0}` : text.startsWith("-") ? `(${text})` : text };
  }

  primitive(op: Primitive, args: Variable[]): Variable {
    const [a, b, c] = args.map((arg) => arg.name), { dtype } = args[args.length - 1];
    if (op in COMPARISONS) return this.define(`${a} ${COMPARISONS[op]} ${b}`, "bool");
    const text = inexact(op, dtype, a, b);
    return this.define(text === undefined ? exact(op, dtype, a, b, c) : WRAP[dtype](text), dtype);
  }

  cast(value: Variable, dtype: DType): Variable {
    return value.dtype === dtype ? value : this.define(castText(value, dtype), dtype);
  }

  host(name: HostFunction, args: Variable[]): Variable {
    return this.define(`host.${name}(${args.map((arg) => arg.name).join(", ")})`, "float64");
  }
}
