// Values as groups of vector registers. A scalar is a vector with the same value in every lane, so one set of
// instructions serves the vector loops, their remainders and what lies outside them, with the same bits.

import { type DType, DTYPES, type Element, toElement } from "../../fusion/dtype.ts";
import { range } from "../../fusion/shape.ts";
import { type Bytes, type FunctionBody, get, set, simd, TYPE } from "./binary.ts";
import { LANES, V128 } from "./opcodes.ts";

export interface Vector {
  readonly dtype: DType;
  /** Whether its lanes have 64 bits. A `bool` is a mask, as wide as what was compared. */
  readonly wide: boolean;
  /** Whether all lanes are equal. It then has one register, whatever the number of lanes. */
  readonly uniform: boolean;
  readonly locals: readonly number[];
  readonly literal?: Element;
}

export function isWide(dtype: DType): boolean {
  return DTYPES[dtype].bytes === 8;
}

/** Picks 32-bit lanes, numbered through both operands. */
export function shuffle(a: Bytes, b: Bytes, lanes: readonly number[]): Bytes {
  return [a, b, simd(V128.shuffle), lanes.map((lane) => [4 * lane, 4 * lane + 1, 4 * lane + 2, 4 * lane + 3])];
}

export function registerOf(value: Vector, i: number): Bytes {
  return get(value.locals[value.uniform ? 0 : i]);
}

/** One lane, as a scalar of its own type. */
export function laneOf(value: Vector, lane: number): Bytes {
  const per = value.wide ? 2 : 4;
  return [registerOf(value, Math.floor(lane / per)), simd(LANES[value.dtype].extract), value.uniform ? 0 : lane % per];
}

export class Registers {
  /** The lanes of the enclosing vector loop, or 1. */
  lanes = 1;
  readonly #constants = new Map<string, number>();

  constructor(readonly body: FunctionBody) {}

  /** A value whose register `i` is `code(i)`. */
  make(dtype: DType, wide: boolean, uniform: boolean, code: (i: number) => Bytes): Vector {
    const count = uniform ? 1 : this.lanes / (wide ? 2 : 4);
    return { dtype, wide, uniform, locals: range(count).map((i) => this.body.define(TYPE.v128, code(i))) };
  }

  /** `code` of the registers of `args`, which are equally wide. */
  zip(dtype: DType, args: readonly Vector[], code: (...registers: Bytes[]) => Bytes): Vector {
    return this.make(
      dtype,
      args[0].wide,
      args.every((arg) => arg.uniform),
      (i) => code(...args.map((arg) => registerOf(arg, i))),
    );
  }

  /** A value whose lane `i` is the scalar `code(i)`. */
  fromLanes(dtype: DType, uniform: boolean, code: (lane: number) => Bytes): Vector {
    const { splat, replace } = LANES[dtype], per = isWide(dtype) ? 2 : 4;
    return this.make(
      dtype,
      isWide(dtype),
      uniform,
      (i) =>
        range(uniform ? 1 : per).map((
          lane,
        ) => [code(i * per + lane), lane === 0 ? simd(splat) : [simd(replace), lane]]),
    );
  }

  /** A register of these elements, repeated, which is set once at the start. */
  constant(dtype: DType, ...elements: Element[]): number {
    const lanes = new DTYPES[DTYPES[dtype].bytes === 1 ? "int32" : dtype].storage(new ArrayBuffer(16));
    for (let i = 0; i < lanes.length; i++) lanes[i] = toElement(elements[i % elements.length], dtype);
    const bytes = [...new Uint8Array(lanes.buffer)], key = bytes.join();
    if (!this.#constants.has(key)) {
      this.#constants.set(key, this.body.define(TYPE.v128, [simd(V128.constant), bytes], this.body.prologue));
    }
    return this.#constants.get(key)!;
  }

  /** Halves each 64-bit lane, after `convert` has put the halves to keep in the lanes `picks`. */
  narrow(value: Vector, dtype: DType, convert: Bytes, picks: readonly [number, number]): Vector {
    const [a, b] = picks, converted = (i: number) => [registerOf(value, i), convert];
    return this.make(
      dtype,
      false,
      value.uniform,
      (i) => shuffle(converted(2 * i), converted(2 * i + 1), [a, b, a + 4, b + 4]),
    );
  }

  /** Doubles each 32-bit lane, by an instruction that converts the lower two of a register. */
  widen(value: Vector, dtype: DType, convert: Bytes): Vector {
    return this.make(dtype, true, value.uniform, (i) => {
      const source = registerOf(value, i >> 1);
      return [i % 2 === 0 ? source : shuffle(source, source, [2, 3, 2, 3]), convert];
    });
  }

  /** A mask in lanes of that width. Other values are as wide as their dtype already. */
  asWide(value: Vector, wide: boolean): Vector {
    if (value.wide === wide || value.uniform) return { ...value, wide };
    return wide ? this.widen(value, "bool", simd(LANES.int32.toInt64)) : this.narrow(value, "bool", [], [0, 2]);
  }

  /** Registers for every lane that `assign` may overwrite. */
  variable(value: Vector, uniform: boolean): Vector {
    return this.make(value.dtype, value.wide, uniform, (i) => registerOf(value, i));
  }

  assign(variable: Vector, value: Vector): void {
    const source = this.asWide(value, variable.wide);
    variable.locals.forEach((local, i) => this.body.code.push(registerOf(source, i), set(local)));
  }

  /** The lower and the upper half of the lanes. */
  halves(value: Vector): [Vector, Vector] {
    const half = value.locals.length / 2;
    return [{ ...value, locals: value.locals.slice(0, half) }, { ...value, locals: value.locals.slice(half) }];
  }

  /** Four lanes, each swapped with the one at that distance. */
  swapped(value: Vector, distance: 1 | 2): Vector {
    if (value.wide && distance === 2) return { ...value, locals: [...value.locals].reverse() };
    const order = value.wide || distance === 2 ? [2, 3, 0, 1] : [1, 0, 3, 2];
    return this.zip(value.dtype, [value], (register) => shuffle(register, register, order));
  }
}
