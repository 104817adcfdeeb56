// Loads and stores: a vector at a time where the lanes' elements lie side by side, else lane by lane.

import type { DType } from "../../fusion/dtype.ts";
import type { Fold } from "../../fusion/ops.ts";
import { range } from "../../fusion/shape.ts";
import type { Place } from "../../fusion/loops/code.ts";
import { applyOp } from "../../fusion/loops/values.ts";
import { type Bytes, get, i32, offsetBy, OP, simd, TYPE } from "./binary.ts";
import type { WasmEmitter } from "./emitter.ts";
import type { Indices } from "./indices.ts";
import { LOAD_LANE, LOAD_SPLAT, STORE_LANE, V128 } from "./opcodes.ts";
import { laneOf, registerOf, shuffle, type Vector, widthOf } from "./registers.ts";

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
    const code = [pointer, simd(LOAD_SPLAT[widthOf(dtype)]), offsetBy(offset)];
    return this.emitter.cast(this.emitter.make(storedType(dtype), true, () => code), dtype);
  }

  load(place: Place, dtype: DType): Vector {
    const { emitter, indices } = this, bytes = widthOf(dtype), stride = indices.strideOf(place.at);
    if (stride === 0) return this.loadOne(indices.address(place, bytes), dtype);
    if (stride !== undefined) {
      return emitter.cast(emitter.make(storedType(dtype), false, this.#contiguous(place, bytes, stride)), dtype);
    }
    const gathered = emitter.make(bytes === 1 ? "int32" : dtype, false, this.#gathered(place, bytes));
    return dtype === "uint8" ? emitter.bytesOf(gathered) : emitter.cast(gathered, dtype);
  }

  #contiguous(place: Place, bytes: number, stride: number): (register: number) => Bytes {
    const { pointer, offset } = this.indices.address(place, bytes), { emitter } = this;
    return (i) => {
      const lanes = emitter.lanesIn(i, bytes), load = simd(LOAD_SPLAT[lanes.length * bytes] ?? V128.load);
      if (stride === 1) return [pointer, load, offsetBy(offset + 16 * i)];
      const from = [pointer, i32(lanes.at(-1)! * bytes), OP.subtract];
      const forwards = get(emitter.body.define(TYPE.v128, [from, load, offsetBy(offset)]));
      return shuffle(forwards, forwards, range(lanes.length).reverse(), bytes);
    };
  }

  /** Bytes go into 32-bit lanes, since sixteen in one register would each wait for the last. */
  #gathered(place: Place, bytes: number): (register: number) => Bytes {
    const { emitter } = this, addressOf = this.#addresses(place, bytes), width = Math.max(bytes, 4);
    return (i) =>
      emitter.lanesIn(i, width).reduce((sofar: Bytes, lane, at) => {
        const { pointer, offset } = addressOf(lane);
        if (at === 0 && bytes > 1) return [pointer, simd(LOAD_SPLAT[bytes]), offsetBy(offset)];
        return [pointer, sofar, simd(LOAD_LANE[bytes]), offsetBy(offset), at * width / bytes];
      }, bytes === 1 ? get(emitter.constant("int32", 0)) : []);
  }

  #storeLane({ pointer, offset }: Address, value: Vector, lane: number): void {
    const per = 16 / value.width, register = registerOf(value, Math.floor(lane / per));
    this.emitter.body.code.push(pointer, register, simd(STORE_LANE[value.width]), offsetBy(offset), lane % per);
  }

  store(place: Place, given: Vector, combine?: Fold): void {
    const { emitter, indices } = this, { dtype } = given, bytes = widthOf(dtype);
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
    const { pointer, offset } = indices.address(place, bytes);
    for (let done = 0, total = emitter.lanes * bytes, size; done < total; done += size) {
      size = [16, 8, 4].find((most) => done + most <= total)!;
      const at = offsetBy(offset + done);
      const code = size === 16 ? [simd(V128.store), at] : [simd(STORE_LANE[size]), at, done % 16 / size];
      emitter.body.code.push(pointer, registerOf(value, done >> 4), code);
    }
  }

  /** Lanes may collide, so each is finished before the next is read. */
  #combineByLane(place: Place, given: Vector, op: Fold): void {
    const { emitter } = this, { dtype } = given, addressOf = this.#addresses(place, widthOf(dtype));
    const value = emitter.resized(given, widthOf(dtype));
    for (let lane = 0; lane < emitter.lanes; lane++) {
      const { pointer, offset } = addressOf(lane),
        address = { pointer: get(emitter.body.define(TYPE.i32, pointer)), offset };
      const term = emitter.fromLanes(dtype, true, () => laneOf(value, lane));
      const sum = applyOp(emitter, op, [this.loadOne(address, dtype), term], dtype);
      this.#storeLane(address, emitter.cast(sum, storedType(dtype)), 0);
    }
  }
}
