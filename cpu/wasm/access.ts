// Loads and stores: a vector at a time where the lanes' elements lie side by side, else lane by lane.

import { type DType, DTYPES } from "../../fusion/dtype.ts";
import type { Fold } from "../../fusion/ops.ts";
import { range } from "../../fusion/shape.ts";
import type { Place } from "../../fusion/loops/code.ts";
import { applyOp } from "../../fusion/loops/values.ts";
import { type Bytes, get, i32, offsetBy, OP, simd, TYPE } from "./binary.ts";
import type { WasmEmitter } from "./emitter.ts";
import type { Indices } from "./indices.ts";
import { LANES, LOAD_LANE, LOAD_SPLAT, STORE_LANE, V128 } from "./opcodes.ts";
import { isWide, laneOf, registerOf, shuffle, type Vector } from "./registers.ts";

export interface Address {
  readonly pointer: Bytes;
  readonly offset: number;
}

/** A `bool` is stored as the byte 0 or 1. */
function storedType(dtype: DType): DType {
  return dtype === "bool" ? "uint8" : dtype;
}

export class Access {
  constructor(readonly emitter: WasmEmitter, readonly indices: Indices) {}

  /** Gives each lane's address in turn. Each is computed when it is asked for, so that few are alive at once. */
  #addresses(place: Place, bytes: number): (lane: number) => Address {
    const { indices, emitter: { body } } = this, scale = indices.counterScale(place.at);
    if (scale === undefined) return (lane) => indices.address(place, bytes, lane);
    let { pointer, offset } = indices.address(place, bytes);
    return (lane) => {
      if (lane > 0) pointer = get(body.define(TYPE.i32, [pointer, indices.size(scale, bytes), OP.add]));
      return { pointer, offset };
    };
  }

  /** One element, in every lane. */
  loadOne({ pointer, offset }: Address, dtype: DType): Vector {
    const { emitter } = this, { bytes } = DTYPES[dtype];
    const code = bytes === 1
      ? [OP.loadByte, offsetBy(offset), simd(LANES.int32.splat)]
      : [simd(LOAD_SPLAT[bytes]), offsetBy(offset)];
    return emitter.cast(emitter.make(storedType(dtype), isWide(dtype), true, () => [pointer, code]), dtype);
  }

  load(place: Place, dtype: DType): Vector {
    const { emitter, indices } = this, { bytes } = DTYPES[dtype], stride = indices.strideOf(place.at);
    if (stride === 0) return this.loadOne(indices.address(place, bytes), dtype);
    const wide = isWide(dtype), per = wide ? 2 : 4;
    const code = stride === undefined ? this.#gathered(place, bytes, per) : this.#contiguous(place, bytes, per, stride);
    return emitter.cast(emitter.make(storedType(dtype), wide, false, code), dtype);
  }

  #contiguous(place: Place, bytes: number, per: number, stride: number): (register: number) => Bytes {
    const { pointer, offset } = this.indices.address(place, bytes);
    const load = (from: Bytes, at: number) =>
      bytes === 1
        ? [from, simd(V128.load32Zero), offsetBy(at), simd(V128.widenBytes), simd(V128.widenShorts)]
        : [from, simd(V128.load), offsetBy(at)];
    if (stride === 1) return (i) => load(pointer, offset + i * per * bytes);
    return (i) => {
      const from = [pointer, i32(((i + 1) * per - 1) * bytes), OP.subtract];
      const forwards = get(this.emitter.body.define(TYPE.v128, load(from, offset)));
      return shuffle(forwards, forwards, per === 2 ? [2, 3, 0, 1] : [3, 2, 1, 0]);
    };
  }

  #gathered(place: Place, bytes: number, per: number): (register: number) => Bytes {
    const { emitter } = this, addressOf = this.#addresses(place, bytes);
    return (i) =>
      range(per).reduce((sofar: Bytes, lane) => {
        const { pointer, offset } = addressOf(i * per + lane);
        if (lane === 0 && bytes > 1) return [pointer, simd(LOAD_SPLAT[bytes]), offsetBy(offset)];
        return [pointer, sofar, simd(LOAD_LANE[bytes]), offsetBy(offset), bytes === 1 ? 4 * lane : lane];
      }, bytes === 1 ? get(emitter.constant("int32", 0)) : []);
  }

  #storeLane({ pointer, offset }: Address, value: Vector, lane: number): void {
    const { bytes } = DTYPES[value.dtype], per = value.wide ? 2 : 4, within = lane % per * (bytes === 1 ? 4 : 1);
    this.emitter.body.code.push(
      pointer,
      registerOf(value, Math.floor(lane / per)),
      simd(STORE_LANE[bytes]),
      offsetBy(offset),
      within,
    );
  }

  store(place: Place, given: Vector, combine?: Fold): void {
    const { emitter, indices } = this, { dtype } = given, { bytes } = DTYPES[dtype];
    const stored = (value: Vector) => emitter.cast(value, storedType(dtype));
    if (combine === "add" && dtype === "int32" && emitter.lanes === 1 && given.literal !== undefined) {
      // A counter is soon read again, which is quicker if it never enters a vector register.
      const { pointer, offset } = indices.address(place, bytes), at = offsetBy(offset);
      const sum = [pointer, OP.load, at, i32(Number(given.literal)), OP.add];
      return void emitter.body.code.push(pointer, sum, OP.store, at);
    }
    const isWhole = emitter.lanes === 1 || indices.strideOf(place.at) === 1;
    if (combine && !isWhole) return this.#combineByLane(place, given, combine);
    const value = stored(combine ? applyOp(emitter, combine, [this.load(place, dtype), given], dtype) : given);
    if (emitter.lanes === 1) return this.#storeLane(indices.address(place, bytes), value, 0);
    if (!isWhole) {
      const addressOf = this.#addresses(place, bytes);
      return range(emitter.lanes).forEach((lane) => this.#storeLane(addressOf(lane), value, lane));
    }
    const { pointer, offset } = indices.address(place, bytes), per = value.wide ? 2 : 4;
    for (let i = 0; i < emitter.lanes / per; i++) {
      const register = registerOf(value, i), at = offsetBy(offset + i * per * bytes);
      const packed = [register, register, simd(V128.shuffle), range(16).map((byte) => byte % 4 * 4)];
      emitter.body.code.push(
        pointer,
        bytes === 1 ? [packed, simd(STORE_LANE[4]), at, 0] : [register, simd(V128.store), at],
      );
    }
  }

  /** Lanes may collide, so each is finished before the next is read. */
  #combineByLane(place: Place, given: Vector, op: Fold): void {
    const { emitter } = this, { dtype } = given, addressOf = this.#addresses(place, DTYPES[dtype].bytes);
    const value = emitter.asWide(given, isWide(dtype));
    for (let lane = 0; lane < emitter.lanes; lane++) {
      const { pointer, offset } = addressOf(lane),
        address = { pointer: get(emitter.body.define(TYPE.i32, pointer)), offset };
      const term = emitter.fromLanes(dtype, true, () => laneOf(value, lane));
      const sum = applyOp(emitter, op, [this.loadOne(address, dtype), term], dtype);
      this.#storeLane(address, emitter.cast(sum, storedType(dtype)), 0);
    }
  }
}
