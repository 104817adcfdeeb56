// The structure of a graph as integers, which is what the plan cache is keyed by.

import { DTYPES } from "../dtype.ts";
import { isInput, type Node } from "./node.ts";

const codes = new Map<string, number>();

function codeOf(name: string): number {
  let code = codes.get(name);
  if (code === undefined) codes.set(name, code = codes.size + 1);
  return code;
}

const real = /* @__PURE__ */ new Float64Array(1);
const integer = /* @__PURE__ */ new BigInt64Array(real.buffer);
const halves = /* @__PURE__ */ new Int32Array(real.buffer);

/** Writes a list after its length, and gives where it ends. */
function writeList(words: Int32Array, at: number, list: readonly number[]): number {
  words[at++] = list.length;
  for (let i = 0; i < list.length; i++) words[at++] = list[i];
  return at;
}

/** Gives the number of words, of which those past the end of `words` are lost. */
function write(words: Int32Array, backend: number, order: readonly Node[], outputs: readonly Node[]): number {
  let at = 0;
  words[at++] = backend;
  words[at++] = order.length;
  for (let i = 0; i < order.length; i++) {
    const node = order[i], { kind, inputs } = node, dtype = DTYPES[node.dtype].code;
    if (isInput(node)) {
      words[at++] = dtype;
      at = writeList(words, at, node.shape);
    } else if (kind === "scalar") words[at++] = 8 | dtype;
    // A map's shape follows from its inputs, and their number from its operation.
    else if (kind === "map") words[at++] = codeOf(node.op) << 15 | dtype;
    else {
      words[at++] = codeOf(node.op) << 15 | codeOf(kind) << 3 | dtype;
      at = writeList(words, writeList(words, at, node.shape), node.params);
      words[at++] = inputs.length;
      if (kind === "constant") {
        if (typeof node.payload === "bigint") integer[0] = node.payload;
        else real[0] = node.payload as number;
        words[at++] = halves[0];
        words[at++] = halves[1];
      }
    }
    for (let j = 0; j < inputs.length; j++) words[at++] = inputs[j].position;
  }
  for (let i = 0; i < outputs.length; i++) words[at++] = outputs[i].position;
  return at;
}

/** One reusable signature: a look-up allocates nothing. */
export class Signature {
  #words = new Int32Array(1024);
  #length = 0;

  /** Describes the sorted graph, leaving out its buffers' contents and its arguments. */
  describe(backend: number, order: readonly Node[], outputs: readonly Node[]): void {
    this.#length = write(this.#words, backend, order, outputs);
    if (this.#length > this.#words.length) {
      write(this.#words = new Int32Array(2 * this.#length), backend, order, outputs);
    }
  }

  /** It has 30 bits, so that it stays a small integer in every engine. */
  get hash(): number {
    const words = this.#words;
    let hash = 0;
    for (let i = 0, end = this.#length; i < end; i++) hash = Math.imul(hash ^ hash >>> 13, 0x2c1b3c6d) + words[i] | 0;
    return hash & 0x3fffffff;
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
}
