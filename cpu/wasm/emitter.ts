// Prints primitives as WebAssembly SIMD.

import { type DType, type Element, type FloatType, isFloat } from "../../fusion/dtype.ts";
import type { Emitter, HostFunction, Primitive } from "../../fusion/math/term.ts";
import { resultType } from "../../fusion/ops.ts";
import { type Bytes, type FunctionBody, get, i32, OP, simd, unsigned } from "./binary.ts";
import type { Features } from "./features.ts";
import { LANES, ONE_LANE, V128 } from "./opcodes.ts";
import { laneOf, Registers, type Vector, widthOf } from "./registers.ts";

/** How a float's bits are laid out. */
const FORMATS = {
  float32: { bits: "int32", fraction: 23, bias: 127 },
  float64: { bits: "int64", fraction: 52, bias: 1023 },
} as const;

/** Whether there is no instruction for bytes. */
function needsWords(op: Primitive, args: readonly Vector[]): boolean {
  return op === "multiply" || op === "abs" || (op.startsWith("shift") && !args[1].uniform);
}

export class WasmEmitter extends Registers implements Emitter<Vector> {
  readonly fuses: boolean;
  readonly spillsWell: boolean;

  /** `imports` gathers the names of the functions that the module calls. */
  constructor(body: FunctionBody, readonly imports: string[], readonly features: Features) {
    super(body);
    this.fuses = features.fuses;
    this.spillsWell = features.spillsWell;
  }

  literal(value: Element, dtype: DType): Vector {
    const local = this.constant(dtype, dtype === "bool" ? -Number(value) : value);
    return { dtype, width: widthOf(dtype), uniform: true, locals: [local], literal: value };
  }

  primitive(op: Primitive, given: Vector[]): Vector {
    const { dtype } = given[given.length - 1], table = LANES[dtype];
    if (dtype === "uint8" && needsWords(op, given)) {
      return this.cast(this.primitive(op, given.map((arg) => this.cast(arg, "int32"))), dtype);
    }
    const width = dtype === "bool" ? given.find((arg) => !arg.uniform)?.width ?? 1 : widthOf(dtype);
    const args = given.map((arg) => this.resized(arg, width));
    const zip = (code: (...registers: Bytes[]) => Bytes) => this.zip(resultType(op, dtype), args, code);
    switch (op) {
      case "and":
      case "or":
      case "xor":
      case "not":
        return zip((...registers) => [registers, simd(V128[op])]);
      case "select": {
        const isZero = (arg: Vector) => Object.is(arg.literal, 0);
        if (isZero(args[1])) return zip((mask, _, b) => [b, mask, simd(V128.andNot)]);
        if (isZero(args[2])) return zip((mask, a) => [a, mask, simd(V128.and)]);
        return zip((
          mask,
          a,
          b,
        ) => [a, b, mask, simd(this.features.relaxed && width > 1 ? V128.relaxedSelect : V128.bitselect)]);
      }
      case "shiftLeft":
      case "shiftRight": {
        const [, count] = args;
        if (!count.uniform) break;
        const bits = count.literal === undefined
          ? [laneOf(count, 0), ONE_LANE[dtype]?.wrap ?? []]
          : i32(Number(count.literal));
        return zip((x) => [x, bits, simd(table[op])]);
      }
      case "minimum":
      case "maximum":
        if (dtype !== "int64") break;
        return this.primitive("select", [
          this.primitive("less", op === "minimum" ? args : [args[1], args[0]]),
          ...args,
        ]);
    }
    const composed = isFloat(dtype) && this.#floatCode(op, dtype);
    if (composed) return zip(composed);
    if (op in table && !ONE_LANE[dtype]?.[op]) return zip((...registers) => [registers, simd(table[op])]);
    return this.#byLane(dtype, args, ONE_LANE[dtype]![op]);
  }

  #floatCode(op: Primitive, dtype: FloatType): ((a: Bytes, b: Bytes) => Bytes) | undefined {
    const { atMost, atLeast, add, subtract } = LANES[dtype], { bits, fraction, bias } = FORMATS[dtype];
    // Adding this to a whole number leaves that number, biased, in the lowest bits.
    const magic = (offset: number) => get(this.constant(dtype, 2 ** fraction + offset));
    const both = (opcode: number, a: Bytes, b: Bytes) => [a, b, simd(opcode), b, a, simd(opcode)];
    switch (op) {
      // The two orders differ only for a NaN or for zeros of both signs. This is shorter than the instructions for it.
      case "minimum":
        return (a, b) => [both(atMost, a, b), simd(V128.or)];
      case "maximum":
        return (a, b) => [both(atLeast, a, b), simd(V128.or), both(atLeast, a, b), simd(V128.xor), simd(subtract)];
      case "copysign":
        return (a, b) => [b, a, get(this.constant(dtype, -0)), simd(V128.bitselect)];
      case "pow2":
        return (x) => [x, magic(bias), simd(add), i32(fraction), simd(LANES[bits].shiftLeft)];
      case "exponent":
        return (
          x,
        ) => [x, i32(fraction), simd(LANES[bits].shiftLogical), magic(0), simd(V128.or), magic(bias), simd(subtract)];
    }
  }

  #byLane(dtype: DType, args: readonly Vector[], code: Bytes): Vector {
    return this.fromLanes(
      dtype,
      args.every((arg) => arg.uniform),
      (lane) => [args.map((arg) => laneOf(arg, lane)), code],
    );
  }

  cast(value: Vector, to: DType): Vector {
    const from = value.dtype;
    if (from === to) return value;
    if (to === "bool") return this.primitive("notEqual", [value, this.literal(0, from)]);
    if (from === "bool") return this.primitive("select", [value, this.literal(1, to), this.literal(0, to)]);
    if (from === "uint8") return this.cast(value.words ?? this.unpack(value, "int32"), to);
    if (to === "uint8") {
      return this.bytesOf(this.primitive("and", [this.cast(value, "int32"), this.literal(255, "int32")]));
    }
    if (from === "int64") {
      if (!isFloat(to)) return this.narrow(value, to, [], [0, 2]);
      return this.cast(this.#byLane("float64", [value], ONE_LANE.int64!.toFloat64), to);
    }
    if (to === "int64") {
      if (!isFloat(from)) return this.widen(value, to, simd(LANES[from].toInt64));
      return this.#byLane(to, [this.cast(value, "float64")], ONE_LANE.int64!.fromFloat64);
    }
    if (from === "float64") return this.narrow(value, to, simd(LANES[to].fromFloat64 ?? V128.demote), [0, 1]);
    if (to === "float64") return this.widen(value, to, simd(LANES[from].toFloat64 ?? V128.promote));
    if (!isFloat(from) && !isFloat(to)) return { ...value, dtype: to, literal: undefined };
    return this.zip(to, [value], (x) => [x, simd(isFloat(to) ? LANES[from].toFloat32 : LANES[to].fromFloat32)]);
  }

  /** `words` that all fit, as `uint8`. */
  bytesOf(words: Vector): Vector {
    return { ...this.pack(words, "uint8"), words };
  }

  /** Imported functions take two numbers. */
  host(name: HostFunction | `callback${number}`, args: Vector[]): Vector {
    if (!this.imports.includes(name)) this.imports.push(name);
    return this.#byLane("float64", [args[0], args[1] ?? args[0]], [OP.call, unsigned(this.imports.indexOf(name))]);
  }

  rare(condition: Vector, start: Vector, general: () => Vector, usual?: () => Vector): Vector {
    const result = this.variable(start, condition.uniform && start.uniform), { code } = this.body;
    code.push(condition.locals.map((local, i) => [get(local), i > 0 ? simd(V128.or) : []]), simd(V128.anyTrue), OP.if);
    this.assign(result, general());
    if (usual) {
      code.push(OP.else);
      this.assign(result, usual());
    }
    code.push(OP.end);
    return result;
  }
}
