// Prints a phase's code as the body of a WGSL function.

import { type DType, isFloat } from "../../fusion/dtype.ts";
import {
  type Affine,
  type Instruction,
  type LoopCode,
  parseLiteral,
  type Place,
  type Size,
  type Sum,
} from "../../fusion/loops/code.ts";
import { applyOp, mergeSums, startSum } from "../../fusion/loops/values.ts";
import type { Variable } from "../../fusion/loops/writer.ts";
import { type Bindings, storedType, word } from "./bindings.ts";
import { TYPES, WgslEmitter } from "./emitter.ts";

/** A float sum of unknown length is set aside after this many terms. */
const RUN = 256;

export class Body {
  /** The workgroup's arrays, through which its threads merge their sums. */
  readonly declarations: string[] = [];
  readonly #emitter = new WgslEmitter();
  readonly #values = new Map<number, Variable>();
  readonly #sums = new Map<number, { sum: Sum; state: Variable[]; counter: Variable }>();
  /** The vectors that were loaded, and those that are being put together, by parameter. */
  readonly #vectors = new Map<number, Variable>();
  readonly #pending = new Map<number, string[]>();
  #given: readonly string[];
  #isInLanes = false;
  #depth = 0;

  /** The loop over units and those that end it do not run, but take their counters from `given`. */
  constructor(readonly bindings: Bindings, given: readonly string[], readonly groupSize = 1) {
    this.#given = given;
  }

  print(code: readonly Instruction[]): string {
    this.#all(code);
    return this.#emitter.lines.join("\n");
  }

  #all(code: readonly Instruction[]): void {
    const given = this.#given, last = code[code.length - 1];
    this.#given = [];
    for (const instruction of given.length > 0 ? code.slice(0, -1) : code) this.#instruction(instruction);
    if (given.length === 0) return;
    this.#emitter.line(`let k${(last as LoopCode).id} = ${given[0]};`);
    this.#given = given.slice(1);
    this.#all((last as LoopCode).body);
  }

  #size(size: Size): string {
    return typeof size === "number" ? `${size}i` : `i32(${word(size.param)})`;
  }

  #affine({ terms, offset }: Affine): string {
    const parts = terms.map(([id, scale]) => scale === 1 ? `k${id}` : `k${id} * ${this.#size(scale)}`);
    return `(${[...parts, ...offset !== 0 || parts.length === 0 ? [this.#size(offset)] : []].join(" + ")})`;
  }

  /** For an element of a vector: the vector's text, and the lane. */
  #laneOf({ param, at: { terms, offset } }: Place): [string, number] | undefined {
    const slot = this.bindings.slotOf(param);
    if (terms[0]?.[1] === 4 && this.bindings.isVector(slot)) {
      return [`${this.bindings.array(slot)}[k${terms[0][0]}]`, offset as number];
    }
  }

  #load(place: Place, dtype: DType): Variable {
    if (place.local) return { name: "value", dtype };
    const lane = this.#laneOf(place), vectors = this.#vectors;
    if (lane && !vectors.has(place.param)) vectors.set(place.param, this.#emitter.define(lane[0], dtype));
    const text = lane
      ? `${vectors.get(place.param)!.name}[${lane[1]}]`
      : this.bindings.element(place.param, this.#affine(place.at));
    return this.#emitter.define(dtype === "bool" ? `bool(${text})` : text, dtype);
  }

  #store(place: Place, { name, dtype }: Variable, adds: boolean): void {
    const emitter = this.#emitter, lane = this.#laneOf(place), text = dtype === "bool" ? `u32(${name})` : name;
    if (place.local) return emitter.line(`return ${name};`);
    if (lane) {
      const parts = [...this.#pending.get(place.param) ?? [], text];
      this.#pending.set(place.param, parts);
      return parts.length === 4 ? emitter.line(`${lane[0]} = vec4(${parts.join(", ")});`) : undefined;
    }
    const element = this.bindings.element(place.param, this.#affine(place.at));
    const write = () => adds ? this.#addAtomically(element, text, dtype) : emitter.line(`${element} = ${text};`);
    // Outside its shared loops, all threads of a workgroup have the same values.
    if (this.groupSize > 1 && !this.#isInLanes) emitter.block("if (thread == 0)", write);
    else write();
  }

  #addAtomically(element: string, term: string, dtype: DType): void {
    const emitter = this.#emitter;
    if (dtype === "bool") return emitter.line(`atomicOr(&${element}, ${term});`);
    if (!isFloat(dtype) && dtype !== "uint8") return emitter.line(`atomicAdd(&${element}, u32(${term}));`);
    const { name: old } = emitter.define(`atomicLoad(&${element})`, "uint32", "var");
    emitter.block("loop", () => {
      const sum = dtype === "uint8" ? `(${old} + ${term}) & 255u` : `bitcast<u32>(bitcast<f32>(${old}) + ${term})`;
      emitter.line(`let swap = atomicCompareExchangeWeak(&${element}, ${old}, ${sum});`);
      emitter.line(`if (swap.exchanged) { break; }`);
      emitter.line(`${old} = swap.old_value;`);
    });
  }

  #instruction(code: Instruction): void {
    const emitter = this.#emitter, valueOf = (id: number) => this.#values.get(id)!;
    const index = (id: number, text: string) => emitter.line(`let k${id} = ${text};`);
    const value = (id: number, variable: Variable) => void this.#values.set(id, variable);
    switch (code.kind) {
      case "loop":
        return this.#loop(code);
      case "accumulate": {
        const { sum, state, counter } = this.#sums.get(code.id)!, args = code.args.map(valueOf);
        const term = args.length === 1 ? args[0] : applyOp(emitter, "multiply", args, sum.dtype);
        return emitter.assign(state, mergeSums(emitter, sum, state, [term, counter], true));
      }
      case "store":
        return this.#store(code.place, valueOf(code.value), code.combine !== undefined);
      case "lookup":
        return index(code.id, valueOf(code.value).name);
      case "fetch":
        return index(code.id, this.#load(code.place, "int32").name);
      case "div":
      case "mod":
        return index(
          code.id,
          `i32(u32${this.#affine(code.of)} ${code.kind === "div" ? "/" : "%"} u32(${this.#size(code.by)}))`,
        );
      case "min":
        return index(code.id, `min(${this.#affine(code.of)}, ${this.#size(code.by)})`);
      case "guard":
        return index(code.id, `clamp(${this.#affine(code.of)}, 0, ${this.#size(code.by)})`);
      case "literal":
        return value(code.id, emitter.literal(parseLiteral(code.text, code.dtype), code.dtype));
      case "scalar":
        return value(
          code.id,
          emitter.define(`${TYPES[code.dtype]}(bitcast<${storedType(code.dtype)}>(${word(code.param)}))`, code.dtype),
        );
      case "position":
        return value(code.id, emitter.define(this.#affine(code.at), "int32"));
      case "load":
        return value(code.id, this.#load(code.place, code.dtype));
      case "apply":
        return value(code.id, applyOp(emitter, code.op, code.args.map(valueOf), code.dtype));
    }
  }

  #loop({ id, count, lanes, sums, body }: LoopCode): void {
    const emitter = this.#emitter, wasInLanes = this.#isInLanes;
    for (const sum of sums) {
      const state = startSum(emitter, sum).map((start) => emitter.variable(start));
      this.#sums.set(sum.id, { sum, state, counter: { name: `k${id}`, dtype: "int32" } });
      this.#values.set(sum.id, state[state.length - 1]);
    }
    const { name: end } = emitter.define(this.#affine(count!), "int32");
    // A sparse row may be of any length, and would drift in one `float32`. A scan's blocks are shorter than a run.
    const runs = sums.filter(({ op, dtype }) => count!.terms.length > 0 && op === "add" && isFloat(dtype)).map(
      (sum) => {
        const [start] = startSum(emitter, sum), [run] = this.#sums.get(sum.id)!.state;
        return { start: start.name, run: run.name, earlier: emitter.variable(start).name };
      },
    );
    this.#isInLanes ||= lanes > 1;
    this.#depth++;
    emitter.line(`var k${id} = ${lanes > 1 ? "thread" : "0"};`);
    emitter.block(`for (; k${id} < ${end}; k${id} += ${lanes})`, () => {
      this.#all(body);
      for (const { start, run, earlier } of runs) {
        emitter.line(`if (u32(k${id}) / ${lanes} % ${RUN} == ${RUN - 1}) { ${earlier} += ${run}; ${run} = ${start}; }`);
      }
    });
    for (const line of this.bindings.loopCheck(`k${id}`, end)) emitter.line(line);
    for (const { run, earlier } of runs) emitter.line(`${run} += ${earlier};`);
    this.#depth--;
    this.#isInLanes = wasInLanes;
    if (lanes > 1) { for (const sum of sums) this.#mergeThreads(sum, this.#sums.get(sum.id)!.state); }
  }

  #mergeThreads(sum: Sum, state: readonly Variable[]): void {
    const emitter = this.#emitter;
    const at = (place: string) => state.map(({ name, dtype }) => ({ name: `all_${name}[${place}]`, dtype }));
    for (const { name, dtype } of state) {
      this.declarations.push(`var<workgroup> all_${name}: array<${TYPES[dtype]}, ${this.groupSize}>;`);
    }
    emitter.assign(at("thread"), state);
    emitter.block(`for (var half = ${this.groupSize / 2}; half > 0; half /= 2)`, () => {
      emitter.line("workgroupBarrier();");
      emitter.block(
        "if (thread < half)",
        () => emitter.assign(at("thread"), mergeSums(emitter, sum, at("thread"), at("thread + half"), false)),
      );
    });
    emitter.line("workgroupBarrier();");
    emitter.assign(state, at("0"));
    // In a loop, the next merge must not write the total's place while a slower thread still reads it.
    if (this.#depth > 0) emitter.line("workgroupBarrier();");
  }
}
