// Prints a kernel's code as JavaScript loops.

import type { Argument } from "../../fusion/backend.ts";
import type { Element, TypedArray } from "../../fusion/dtype.ts";
import { orderMatters } from "../../fusion/ops.ts";
import { HOST } from "../host.ts";
import {
  type Affine,
  type Code,
  type Instruction,
  type LoopCode,
  parseLiteral,
  type Place,
  type Size,
  type Sum,
} from "../../fusion/loops/code.ts";
import { applyOp, mergeSums, startSum } from "../../fusion/loops/values.ts";
import type { Variable } from "../../fusion/loops/writer.ts";
import { HELPERS, JsEmitter, type Twin } from "./emitter.ts";
import { LaneSum } from "./lane_sum.ts";

/** Runs units `first` to `end`. A parameter is a number, or the position of an array or of an argument. */
export type JsPhase = (
  first: number,
  end: number,
  params: readonly Element[],
  arrays: readonly TypedArray[],
  args: readonly Argument[],
) => void;

class Printer {
  readonly #emitter: JsEmitter;
  readonly #values = new Map<number, Variable>();
  readonly #sums = new Map<number, { sum: Sum; state: Variable[]; inLanes: boolean; counter: Variable }>();
  /** The parameters in use, by name. */
  readonly #header = new Map<string, string>();

  constructor(readonly code: readonly Instruction[], twin: Twin) {
    this.#emitter = new JsEmitter(twin);
  }

  print(): string {
    for (const instruction of this.code) this.#instruction(instruction);
    const header = [...this.#header].map(([name, text]) => `  const ${name} = ${text};`);
    return ["(first, end, params, arrays, args) => {", ...header, ...this.#emitter.lines, "}"].join("\n");
  }

  #param(name: string, text: string): string {
    this.#header.set(name, text);
    return name;
  }

  #size(size: Size): string {
    return typeof size === "number" ? `${size}` : this.#param(`n${size.param}`, `params[${size.param}] | 0`);
  }

  #affine({ terms, offset }: Affine): string {
    const parts = terms.map(([id, scale]) => scale === 1 ? `i${id}` : `Math.imul(i${id}, ${this.#size(scale)})`);
    if (offset !== 0 || parts.length === 0) parts.push(this.#size(offset));
    return parts.length === 1 ? parts[0] : `(${parts.join(" + ")} | 0)`;
  }

  #element({ param, at, asWords }: Place): string {
    let array = this.#param(`a${param}`, `arrays[params[${param}]]`);
    if (asWords) {
      array = this.#param(`w${param}`, `new Int32Array(${array}.buffer, ${array}.byteOffset, ${array}.byteLength / 4)`);
    }
    return `${array}[${this.#affine(at)}]`;
  }

  #read(element: string, dtype: Variable["dtype"]): Variable {
    return this.#emitter.define(dtype === "bool" ? `${element} !== 0` : element, dtype);
  }

  #instruction(code: Instruction): void {
    const emitter = this.#emitter, valueOf = (id: number) => this.#values.get(id)!;
    const index = (id: number, text: string) => emitter.line(`const i${id} = ${text};`);
    switch (code.kind) {
      case "loop":
        return this.#loop(code);
      case "accumulate":
        return this.#accumulate(code.id, code.args.map(valueOf));
      case "store": {
        const element = this.#element(code.place), { dtype, combine } = code;
        let value = valueOf(code.value);
        if (combine) value = applyOp(emitter, combine, [this.#read(element, dtype), value], dtype);
        return emitter.line(`${element} = ${dtype === "bool" ? "+" : ""}${value.name};`);
      }
      case "lookup":
        return index(code.id, valueOf(code.value).name);
      case "fetch":
        return index(code.id, this.#element(code.place));
      case "div":
      case "mod":
        return index(code.id, `${this.#affine(code.of)} ${code.kind === "div" ? "/" : "%"} ${this.#size(code.by)} | 0`);
      case "min":
        return index(code.id, `Math.min(${this.#affine(code.of)}, ${this.#size(code.by)})`);
      case "guard":
        return index(code.id, `Math.max(0, Math.min(${this.#affine(code.of)}, ${this.#size(code.by)}))`);
      case "literal":
        return void this.#values.set(code.id, emitter.literal(parseLiteral(code.text, code.dtype), code.dtype));
      case "scalar": {
        const source = code.isArgument ? `args[params[${code.param}]]` : `params[${code.param}]`;
        return void this.#values.set(code.id, this.#read(code.dtype === "int64" ? source : `+${source}`, code.dtype));
      }
      case "position":
        return void this.#values.set(code.id, emitter.define(this.#affine(code.at), "int32"));
      case "load":
        return void this.#values.set(code.id, this.#read(this.#element(code.place), code.dtype));
      case "apply":
        return void this.#values.set(code.id, applyOp(emitter, code.op, code.args.map(valueOf), code.dtype));
      case "call": {
        const callee = this.#param(`f${code.param}`, `args[params[${code.param}]]`);
        // Engines share what they learn between equal texts, and would then inline no family's function.
        const text = `+${callee}(${code.args.map((id) => valueOf(id).name).join(", ")}) /* family ${code.family} */`;
        return void this.#values.set(code.id, emitter.define(text, "float64"));
      }
    }
  }

  #loop({ id, count, lanes, sums, body }: LoopCode): void {
    const emitter = this.#emitter, end = count ? this.#affine(count) : "end";
    for (const sum of sums) {
      const { op, dtype } = sum, inLanes = lanes > 1 && orderMatters(op, dtype);
      const state = inLanes
        ? [emitter.define(`new LaneSum(${op === "multiply"}, ${dtype === "float32"}, ${lanes}, ${end})`, dtype)]
        : startSum(emitter, sum).map((start) => emitter.variable(start));
      this.#sums.set(sum.id, { sum, state, inLanes, counter: { name: `i${id}`, dtype: "int32" } });
      this.#values.set(sum.id, state[state.length - 1]);
    }
    const bounds = count ? `0, end = ${end}` : "first", note = lanes > 1 ? ` /* ${lanes} lanes */` : "";
    emitter.block(
      `for (let i${id} = ${bounds}; i${id} < end; i${id}++)${note}`,
      () => body.forEach((code) => this.#instruction(code)),
    );
    for (const { id, dtype } of sums) {
      const { inLanes, state } = this.#sums.get(id)!;
      if (inLanes) this.#values.set(id, emitter.define(`${state[0].name}.total()`, dtype));
    }
  }

  #accumulate(id: number, args: Variable[]): void {
    const emitter = this.#emitter, { sum, state, inLanes, counter } = this.#sums.get(id)!;
    const term = args.length === 1 ? args[0] : applyOp(emitter, "multiply", args, sum.dtype);
    if (inLanes) return emitter.line(`${state[0].name}.add(${counter.name}, ${term.name});`);
    emitter.assign(state, mergeSums(emitter, sum, state, [term, counter], true));
  }
}

/** One function for each phase, separated by commas. */
export function printJs(code: Code, twin: Twin): string {
  return code.map((phase) => new Printer(phase, twin).print()).join(",\n");
}

/** The text is made of our own names and numbers only. */
export function compileJs(code: Code, twin: Twin): JsPhase[] {
  const names = ["host", "LaneSum", ...Object.keys(HELPERS)];
  return new Function(...names, `"use strict"; return [${printJs(code, twin)}];`)(
    HOST,
    LaneSum,
    ...Object.values(HELPERS),
  );
}

let allowed: boolean | undefined;

/** False under a content security policy or `--disallow-code-generation-from-strings`. */
export function canCompileJs(): boolean {
  try {
    return allowed ??= new Function("return true")();
  } catch {
    return allowed = false;
  }
}
