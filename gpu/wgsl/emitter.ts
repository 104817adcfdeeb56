// Prints primitives as WGSL. Wide dtypes reach it only as accumulators, and get 32 bits.

import { type DType, type Element, isFloat } from "../../fusion/dtype.ts";
import { expand } from "../../fusion/math/expand.ts";
import { type Emitter, type HostFunction, type Primitive, Term } from "../../fusion/math/term.ts";
import { resultType } from "../../fusion/ops.ts";
import { type Variable, Writer } from "../../fusion/loops/writer.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";

export const TYPES: Readonly<Record<DType, string>> = {
  bool: "bool",
  uint8: "u32",
  int32: "i32",
  uint32: "u32",
  int64: "i32",
  float32: "f32",
  float64: "f32",
};

// deno-fmt-ignore
const INFIX: Partial<Record<Primitive, string>> = {
  add: "+", subtract: "-", multiply: "*", divide: "/", equal: "==", notEqual: "!=", less: "<", lessEqual: "<=",
  and: "&", or: "|", xor: "^",
};

function textOf(op: Primitive, dtype: DType, a: string, b: string, c: string): string {
  // Compilers may assume that no float is NaN, so tests for one look at the bits.
  if (isFloat(dtype) && a === b && (op === "equal" || op === "notEqual")) {
    return `${op === "equal" ? "!" : ""}isNan(${a})`;
  }
  if (op in INFIX) return `(${a} ${op === "xor" && dtype === "bool" ? "!=" : INFIX[op]} ${b})`;
  switch (op) {
    case "negative":
      return TYPES[dtype] === "u32" ? `0u - ${a}` : `-${a}`;
    case "not":
      return `${dtype === "bool" ? "!" : "~"}${a}`;
    case "minimum":
    case "maximum": {
      const plain = `${op.slice(0, 3)}(${a}, ${b})`;
      return isFloat(dtype) ? `select(${plain}, ${a} + ${b}, isNan(${a}) | isNan(${b}))` : plain;
    }
    case "atLeast":
      return `select(${a}, ${b}, (${a} < ${b}))`;
    case "atMost":
      return `select(${a}, ${b}, (${b} < ${a}))`;
    case "copysign":
      return `bitcast<f32>((bitcast<u32>(${a}) & 0x7fffffffu) | (bitcast<u32>(${b}) & 0x80000000u))`;
    case "shiftLeft":
      return `${a} << u32(${b})`;
    case "shiftRight":
      return `${a} >> u32(${b})`;
    case "select":
      return `select(${c}, ${b}, ${a})`;
    case "pow2":
      return `bitcast<f32>((i32(${a}) + 127) << 23u)`;
    case "exponent":
      return `f32(i32(bitcast<u32>(${a}) >> 23u) - 127)`;
    default:
      return `${op}(${a})`;
  }
}

/** The CPU's form of `pow` needs `float64`. Small whole exponents multiply, so that exact powers stay exact. */
function power(x: Term, y: Term): Term {
  const size = x.abs(),
    count = y.abs(),
    isWhole = y.op("floor").eq(y),
    isOdd = isWhole.and(y.mul(0.5).op("floor").mul(2).ne(y));
  let product = x.like(1), square = size;
  for (let bit = 1; bit < 32; bit *= 2, square = square.mul(square)) {
    product = product.unless(count.to("int32").and(bit).ne(0), product.mul(square));
  }
  const general = expand(transcendental("exp"), [y.mul(expand(transcendental("log"), [size]))]).unless(size.eq(1), 1);
  const magnitude = general.unless(isWhole.and(y.ge(0)).and(count.lt(32)), product);
  const signed = magnitude.unless(isOdd, magnitude.op("copysign", x));
  return signed.unless(x.lt(0).and(x.gt(-Infinity)).and(isWhole.not()), NaN);
}

export class WgslEmitter extends Writer implements Emitter<Variable> {
  readonly isNarrow = true;

  constructor() {
    super("let", "var");
  }

  /** Each is a `let`, since WGSL refuses to compile constants that overflow. */
  literal(value: Element, dtype: DType): Variable {
    const number = Number(value), type = TYPES[dtype];
    if (type !== "f32") {
      return this.define(
        dtype === "bool" ? `${number !== 0}` : `${type}(${type === "i32" ? number | 0 : number >>> 0})`,
        dtype,
      );
    }
    const single = Math.fround(number), [bits] = new Uint32Array(Float32Array.of(single).buffer);
    const isPlain = Object.is(single, 0) || (Number.isFinite(single) && Math.abs(single) >= 2 ** -126);
    return this.define(isPlain ? `${single.toExponential()}f` : `bitcast<f32>(${bits}u | zero)`, dtype);
  }

  primitive(op: Primitive, args: Variable[]): Variable {
    const [a, b, c] = args.map((arg) => arg.name), { dtype } = args[args.length - 1], result = resultType(op, dtype);
    const text = textOf(op, dtype, a, b, c);
    return this.define(result === "uint8" ? `(${text}) & 255u` : text, result);
  }

  compound(op: string, args: Variable[]): Variable | undefined {
    if (op === "exp") return this.define(`exp(${args[0].name})`, args[0].dtype);
    if (op === "pow" && isFloat(args[0].dtype)) {
      return power(new Term(this, args[0]), new Term(this, args[1])).value as Variable;
    }
  }

  cast(value: Variable, to: DType): Variable {
    const { name, dtype: from } = value;
    if (to === "uint8") return this.define(`u32(${this.cast(value, "int32").name}) & 255u`, to);
    if (isFloat(from) && !isFloat(to) && to !== "bool") {
      // WGSL leaves NaN open, and saturates at the largest float that fits, not the largest integer.
      const type = TYPES[to], end = type === "i32" ? 2 ** 31 : 2 ** 32;
      const saturated = `select(${type}(${name}), ${type}(${end - 1}), ${name} >= ${end}f)`;
      return this.define(`select(${saturated}, ${type}(), isNan(${name}))`, to);
    }
    return TYPES[from] === TYPES[to] ? { name, dtype: to } : this.define(`${TYPES[to]}(${name})`, to);
  }

  host(name: HostFunction, args: Variable[]): Variable {
    return this.define(`${name}(${args.map((arg) => arg.name).join(", ")})`, "float64");
  }
}
