// The structure of a graph as integers, which is what the plan cache is keyed by.

import { DTYPES } from "../dtype.ts";
import type { Node } from "./node.ts";

const codes = new Map<string, number>();

function codeOf(name: string): number {
  let code = codes.get(name);
  if (code === undefined) codes.set(name, code = codes.size + 1);
  return code;
}

const INITIAL_WORDS = 1024;
const real = /* @__PURE__ */ new Float64Array(1);
const integer = /* @__PURE__ */ new BigInt64Array(real.buffer);
const halves = /* @__PURE__ */ new Int32Array(real.buffer);

/** One reusable signature: a look-up allocates nothing. */
export class Signature {
  #words = new Int32Array(INITIAL_WORDS);
  #length = 0;
  hash = 0;

  /** Describes the sorted graph, leaving out its buffers' contents and its arguments. */
  describe(backend: number, order: readonly Node[], outputs: readonly Node[]): void {
    this.#length = 0;
    this.hash = 0;
    this.#push(backend);
    this.#push(order.length);
    for (let i = 0; i < order.length; i++) {
      const node = order[i], inputs = node.inputs, dtype = DTYPES[node.dtype].code;
      if (node.buffer !== undefined || node.kind === "placeholder") {
        this.#push(dtype);
        this.#pushAll(node.shape);
        continue;
      }
      // A map's shape follows from its inputs, and their number from its operation.
      if (node.kind === "map") this.#push(codeOf(node.op) << 15 | dtype);
      else {
        this.#push(codeOf(node.op) << 15 | codeOf(node.kind) << 3 | dtype);
        if (node.kind === "scalar") continue;
        this.#pushAll(node.shape);
        this.#pushAll(node.params);
        this.#push(inputs.length);
      }
      for (let j = 0; j < inputs.length; j++) this.#push(inputs[j].position);
      if (node.kind === "constant") this.#pushElement(node.payload as number | bigint);
    }
    for (let i = 0; i < outputs.length; i++) this.#push(outputs[i].position);
  }

  copy(): Int32Array {
    return this.#words.slice(0, this.#length);
  }

  matches(other: Int32Array): boolean {
    if (other.length !== this.#length) return false;
    const words = this.#words;
    for (let i = 0; i < other.length; i++) if (words[i] !== other[i]) return false;
    return true;
  }

  #push(word: number): void {
    if (this.#length === this.#words.length) {
      const words = new Int32Array(this.#length * 2);
      words.set(this.#words);
      this.#words = words;
    }
    this.#words[this.#length++] = word;
    // 30 bits, so that the hash stays a small integer in every engine.
    this.hash = (Math.imul(this.hash ^ this.hash >>> 13, 0x2c1b3c6d) + word) & 0x3fffffff;
  }

  #pushAll(words: readonly number[]): void {
    this.#push(words.length);
    for (let i = 0; i < words.length; i++) this.#push(words[i]);
  }

  #pushElement(value: number | bigint): void {
    if (typeof value === "bigint") integer[0] = value;
    else real[0] = value;
    this.#push(halves[0]);
    this.#push(halves[1]);
  }
}
