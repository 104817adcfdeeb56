// Prints a kernel's code as a WebAssembly module.

import { isFloat } from "../../fusion/dtype.ts";
import { isSearch } from "../../fusion/ops.ts";
import { range } from "../../fusion/shape.ts";
import {
  type Affine,
  type Code,
  type Instruction,
  type LoopCode,
  parseLiteral,
  type Sum,
  type ValueCode,
} from "../../fusion/loops/code.ts";
import { applyOp, mergeSums, startSum } from "../../fusion/loops/values.ts";
import { Access } from "./access.ts";
import { assemble, type Bytes, FunctionBody, get, i32, OP, set, simd, TYPE } from "./binary.ts";
import { WasmEmitter } from "./emitter.ts";
import type { Features } from "./features.ts";
import { END, FIRST, type Frame, Indices, PARAM_BYTES, PARAMS } from "./indices.ts";
import { LANES } from "./opcodes.ts";
import type { Vector } from "./registers.ts";

interface Running {
  readonly sum: Sum;
  readonly loop: number;
  state: Vector[];
}

class Renderer {
  readonly body = new FunctionBody();
  readonly #emitter: WasmEmitter;
  readonly #indices = new Indices(this.body);
  readonly #access: Access;
  readonly #values = new Map<number, Vector>();
  readonly #sums = new Map<number, Running>();

  constructor(code: readonly Instruction[], imports: string[], features: Features) {
    this.#emitter = new WasmEmitter(this.body, imports, features);
    this.#access = new Access(this.#emitter, this.#indices);
    const frame = { depth: 1, code: this.body.code, known: new Map() };
    for (const instruction of code) this.#instruction(instruction, frame);
  }

  #valuesOf(ids: readonly number[]): Vector[] {
    return ids.map((id) => this.#values.get(id)!);
  }

  #instruction(code: Instruction, frame: Frame): void {
    switch (code.kind) {
      case "loop":
        return this.#loop(code, frame);
      case "accumulate":
        return this.#accumulate(this.#sums.get(code.id)!, this.#valuesOf(code.args));
      case "store":
        return this.#access.store(code.place, this.#values.get(code.value)!, code.combine);
      case "lookup":
        return this.#indices.defineLookup(code.id, frame, this.#values.get(code.value)!);
      case "fetch":
        return this.#indices.defineFetch(code.id, frame, code.place);
      case "div":
      case "mod":
      case "min":
      case "guard":
        return this.#indices.defineAtom(code, frame, this.#emitter.lanes);
      default:
        this.#values.set(code.id, this.#value(code));
    }
  }

  #value(code: ValueCode): Vector {
    const emitter = this.#emitter, { dtype } = code;
    switch (code.kind) {
      case "literal":
        return emitter.literal(parseLiteral(code.text, dtype), dtype);
      case "scalar":
        return this.#access.loadOne({ pointer: get(PARAMS), offset: code.param * PARAM_BYTES }, dtype);
      case "position":
        return this.#position(code.at);
      case "load":
        return this.#access.load(code.place, dtype);
      case "apply":
        return applyOp(emitter, code.op, this.#valuesOf(code.args), dtype);
      case "call": {
        // A user's function runs for every lane, even where its operands are equal.
        const args = this.#valuesOf(code.args).map((arg) => emitter.variable(arg, emitter.lanes === 1));
        return emitter.host(`callback${code.param}`, args);
      }
    }
  }

  #position(index: Affine): Vector {
    const emitter = this.#emitter,
      indices = this.#indices,
      scale = indices.counterScale(index),
      { splat, add, multiply } = LANES.int32;
    if (scale === undefined) {
      return emitter.fromLanes("int32", indices.strideOf(index) === 0, (lane) => indices.inLane(index, lane));
    }
    const first = get(this.body.define(TYPE.v128, [indices.first(index), simd(splat)]));
    return emitter.make("int32", false, (i) => {
      const lanes = get(emitter.constant("int32", ...range(4).map((lane) => 4 * i + lane)));
      const steps = scale === 1 ? lanes : get(
        this.body.define(TYPE.v128, [lanes, indices.size(scale), simd(splat), simd(multiply)], this.body.prologue),
      );
      return [first, steps, simd(add)];
    });
  }

  #accumulate({ sum, loop, state }: Running, args: Vector[]): void {
    const emitter = this.#emitter, [a, b] = args;
    if (b && emitter.fuses && !sum.exact && isFloat(sum.dtype)) {
      return emitter.assign(state[0], emitter.primitive("multiplyAdd", [a, b, state[0]]));
    }
    const term = [b ? applyOp(emitter, "multiply", args, sum.dtype) : a];
    if (isSearch(sum.op)) term.push(this.#position({ terms: [[loop, 1]], offset: 0 }));
    mergeSums(emitter, sum, state, term, true).forEach((value, i) => emitter.assign(state[i], value));
  }

  /** A vector loop runs its full width, then four lanes, then one, and folds its sums as it narrows. */
  #loop(code: LoopCode, frame: Frame): void {
    const emitter = this.#emitter, { body } = this, { lanes, count } = code, isVector = lanes > 1;
    const counter = body.define(TYPE.i32, count ? i32(0) : get(FIRST));
    const end = count ? this.#indices.first(count) : get(END);
    if (isVector) emitter.lanes = lanes;
    const sums = code.sums.map((sum): Running => ({ sum, loop: code.id, state: startSum(emitter, sum) }));
    const widths = code.unroll > 1
      ? [code.unroll, 1]
      : code.padded || !isVector
      ? [lanes]
      : lanes > 4
      ? [lanes, 4, 1]
      : [4, 1];
    for (const [i, width] of widths.entries()) {
      for (const running of sums) {
        if (isVector) this.#fold(running, widths[i - 1] ?? width, width);
        running.state = running.state.map((value) => emitter.variable(value, emitter.lanes === 1));
        this.#sums.set(running.sum.id, running);
        this.#values.set(running.sum.id, running.state[running.state.length - 1]);
      }
      if (isVector) emitter.lanes = width;
      this.#steps(code, frame, counter, [end, i32(code.padded ? 1 : width), OP.subtract], width);
    }
    if (isVector) emitter.lanes = 1;
  }

  /** Merges the `lanes` of a sum's state until `width` are left. */
  #fold(running: Running, lanes: number, width: number): void {
    const emitter = this.#emitter;
    for (let half = lanes / 2; half >= width; half /= 2) {
      // The last two steps run in four lanes, and leave the same in each.
      emitter.lanes = Math.max(half, 4);
      const others = running.state.map((value) => emitter.swapped(value, half));
      running.state = mergeSums(emitter, running.sum, running.state, others, false);
    }
    if (width === 1) running.state = running.state.map((value) => emitter.uniform(value));
    emitter.lanes = width;
  }

  /** Runs the body, `width` steps at a time, while the counter is at most `last`. */
  #steps(
    { id, body: instructions, lanes }: LoopCode,
    parent: Frame,
    counter: number,
    last: Bytes,
    width: number,
  ): void {
    const { body } = this, limit = get(body.define(TYPE.i32, last)), before: Bytes[] = [], after: Bytes[] = [];
    const isInnermost = instructions.every((instruction) => instruction.kind !== "loop");
    const stepping = isInnermost ? { before, after, step: width } : undefined;
    const frame = { depth: parent.depth + 1, code: [], known: new Map(), stepping };
    body.code = frame.code;
    for (let ahead = 0, copies = lanes > 1 ? 1 : width; ahead < copies; ahead++) {
      this.#indices.defineCounter(id, frame, counter, lanes > 1 && width > 1, copies > 1 ? ahead : undefined);
      for (const instruction of instructions) this.#instruction(instruction, frame);
    }
    body.code = parent.code;
    body.code.push(
      [get(counter), limit, OP.atMost, OP.if, before, OP.loop, frame.code, after],
      [get(counter), i32(width), OP.add, set(counter), get(counter), limit, OP.atMost, OP.branchIf, 0, OP.end, OP.end],
    );
  }
}

/** A module with one function `(first, end, params, scratch)` for each phase. */
export function renderWasm(code: Code, features: Features): Uint8Array<ArrayBuffer> {
  const imports: string[] = [], bodies = code.map((phase) => new Renderer(phase, imports, features).body);
  return assemble(imports, bodies, features.shared);
}
