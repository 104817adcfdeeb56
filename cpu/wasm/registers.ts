// Values as groups of vector registers. A scalar is a vector with the same value in every lane, so one set of
// instructions serves the vector loops, their remainders and what lies outside them, with the same bits.

import { type DType, DTYPES, type Element, toElement } from "../../fusion/dtype.ts";
import { range } from "../../fusion/shape.ts";
import { type Bytes, type FunctionBody, get, set, simd, TYPE } from "./binary.ts";
import { BYTES, LANES, V128 } from "./opcodes.ts";

export interface Vector {
  readonly dtype: DType;
  /**
   * The bytes of a lane. A `bool` is a mask, as wide as what was compared. A loop may have too few lanes to fill a
   * register of bytes, and the rest of it then means nothing.
   */
  readonly width: number;
  /** Whether all lanes are equal. It then has one register, whatever the number of lanes. */
  readonly uniform: boolean;
  readonly locals: readonly number[];
  readonly literal?: Element;
  /** For bytes: the same values in 32-bit lanes, if they were made from those. */
  readonly words?: Vector;
}

export function widthOf(dtype: DType): number {
  return DTYPES[dtype].bytes;
}

/** Picks lanes of `width` bytes, numbered through both operands, and repeats them to fill a register. */
export function shuffle(a: Bytes, b: Bytes, lanes: readonly number[], width = 4): Bytes {
  const bytes = range(16).map((byte) => lanes[Math.floor(byte / width) % lanes.length] * width + byte % width);
  return [a, b, simd(V128.shuffle), bytes];
}

export function registerOf(value: Vector, i: number): Bytes {
  return get(value.locals[value.uniform ? 0 : i]);
}

/** One lane, as a scalar of its own type. */
export function laneOf(value: Vector, lane: number): Bytes {
  const per = 16 / value.width;
  return [registerOf(value, Math.floor(lane / per)), simd(LANES[value.dtype].extract), value.uniform ? 0 : lane % per];
}

export class Registers {
  /** The lanes of the enclosing vector loop, or 1. */
  lanes = 1;
  readonly #constants = new Map<string, number>();

  constructor(readonly body: FunctionBody) {}

  /** A value whose register `i` is `code(i)`. */
  make(dtype: DType, uniform: boolean, code: (i: number) => Bytes, width = widthOf(dtype)): Vector {
    const count = uniform ? 1 : Math.ceil(this.lanes * width / 16);
    return { dtype, width, uniform, locals: range(count).map((i) => this.body.define(TYPE.v128, code(i))) };
  }

  /** `code` of the registers of `args`, which are equally wide. */
  zip(dtype: DType, args: readonly Vector[], code: (...registers: Bytes[]) => Bytes): Vector {
    const uniform = args.every((arg) => arg.uniform);
    return this.make(dtype, uniform, (i) => code(...args.map((arg) => registerOf(arg, i))), args[0].width);
  }

  /** The lanes in register `i` of a value of `width`. */
  lanesIn(i: number, width: number): number[] {
    const first = i * 16 / width;
    return range(Math.min(16 / width, this.lanes - first)).map((lane) => first + lane);
  }

  /** A value whose lane `i` is the scalar `code(i)`. */
  fromLanes(dtype: DType, uniform: boolean, code: (lane: number) => Bytes): Vector {
    const { splat, replace } = LANES[dtype];
    return this.make(dtype, uniform, (i) => {
      const lanes = uniform ? [0] : this.lanesIn(i, widthOf(dtype));
      return lanes.map((lane, at) => [code(lane), at === 0 ? simd(splat) : [simd(replace), at]]);
    });
  }

  /** A register of these elements, repeated, which is set once at the start. */
  constant(dtype: DType, ...elements: Element[]): number {
    const lanes = new DTYPES[dtype].storage(new ArrayBuffer(16));
    for (let i = 0; i < lanes.length; i++) lanes[i] = toElement(elements[i % elements.length], dtype);
    const bytes = [...new Uint8Array(lanes.buffer)], key = bytes.join();
    if (!this.#constants.has(key)) {
      this.#constants.set(key, this.body.define(TYPE.v128, [simd(V128.constant), bytes], this.body.prologue));
    }
    return this.#constants.get(key)!;
  }

  /** Halves each 64-bit lane, after `convert` has put the halves to keep in the lanes `picks`. */
  narrow(value: Vector, dtype: DType, convert: Bytes, [a, b]: readonly [number, number]): Vector {
    const converted = (i: number) => [registerOf(value, i), convert];
    return this.make(
      dtype,
      value.uniform,
      (i) => shuffle(converted(2 * i), converted(2 * i + 1), [a, b, a + 4, b + 4]),
      4,
    );
  }

  /** Doubles each 32-bit lane, by an instruction that converts the lower two of a register. */
  widen(value: Vector, dtype: DType, convert: Bytes): Vector {
    return this.make(dtype, value.uniform, (i) => {
      const source = registerOf(value, i >> 1);
      return [i % 2 === 0 ? source : shuffle(source, source, [2, 3]), convert];
    }, 8);
  }

  /** Makes bytes of 32-bit lanes, which hold masks or fit. */
  pack(value: Vector, dtype: "bool" | "uint8"): Vector {
    const at = (i: number) => registerOf(value, Math.min(i, value.locals.length - 1));
    const shorts = (i: number) => [at(i), at(i + 1), simd(BYTES.packWords)];
    return this.make(dtype, value.uniform, (i) => [shorts(4 * i), shorts(4 * i + 2), simd(BYTES[dtype].pack)]);
  }

  /** The inverse. */
  unpack(value: Vector, dtype: DType): Vector {
    const { toShorts, toWords } = BYTES[dtype === "bool" ? dtype : "uint8"];
    return this.make(dtype, value.uniform, (i) => {
      return [registerOf(value, i >> 2), simd(toShorts[i >> 1 & 1]), simd(toWords[i & 1])];
    }, 4);
  }

  /** A mask in lanes of that width. Other values are as wide as their dtype already. */
  resized(value: Vector, width: number): Vector {
    if (value.width === width || value.uniform) return { ...value, width };
    if (value.width === 1) return this.resized(this.unpack(value, "bool"), width);
    if (value.width === 8) return this.resized(this.narrow(value, "bool", [], [0, 2]), width);
    return width === 1 ? this.pack(value, "bool") : this.widen(value, "bool", simd(LANES.int32.toInt64));
  }

  /** Registers for every lane that `assign` may overwrite. */
  variable(value: Vector, uniform: boolean): Vector {
    return this.make(value.dtype, uniform, (i) => registerOf(value, i), value.width);
  }

  assign(variable: Vector, value: Vector): void {
    const source = this.resized(value, variable.width);
    variable.locals.forEach((local, i) => this.body.code.push(registerOf(source, i), set(local)));
  }

  /** Each lane swapped with the one at that distance, a power of two. */
  swapped(value: Vector, distance: number): Vector {
    const { width, locals } = value, bytes = distance * width;
    if (bytes >= 16) return { ...value, locals: locals.map((_, i) => locals[i ^ bytes / 16]) };
    const unit = Math.min(bytes, 4), order = range(16 / unit).map((lane) => lane ^ bytes / unit);
    return this.zip(value.dtype, [value], (register) => shuffle(register, register, order, unit));
  }

  /** Four equal lanes, as a scalar. */
  uniform(value: Vector): Vector {
    const first = registerOf(value, 0), { dtype, width } = value;
    return this.make(dtype, true, () => width === 1 ? shuffle(first, first, [0]) : first, width);
  }
}
