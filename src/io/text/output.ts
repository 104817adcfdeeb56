// Text that is written a piece at a time. A large file is more than one string can hold.

import type { TypedArray } from "../../../fusion/dtype.ts";
import { newBytes } from "../file.ts";
import { showDouble, showFloat32 } from "./decimal.ts";

const CHUNK = 2 ** 14;

/** Gives the shortest text that reads back as each element. */
export function printerOf(elements: TypedArray): (index: number) => string {
  if (elements instanceof Float32Array) return (index) => showFloat32(elements[index]);
  return elements instanceof Float64Array ? (index) => showDouble(elements[index]) : (index) => `${elements[index]}`;
}

export class Output {
  readonly #encoder = new TextEncoder();
  readonly #chunks: Uint8Array[] = [];
  #pending = "";

  add(text: string): void {
    if ((this.#pending += text).length < CHUNK) return;
    this.#chunks.push(this.#encoder.encode(this.#pending));
    this.#pending = "";
  }

  /** With no text it is one blank line, because readers refuse an empty file. */
  finish(): Uint8Array<ArrayBuffer> {
    if (this.#chunks.length === 0) this.#pending ||= "\n";
    const chunks = [...this.#chunks, this.#encoder.encode(this.#pending)];
    const bytes = newBytes(chunks.reduce((sum, { length }) => sum + length, 0));
    let at = 0;
    for (const chunk of chunks) {
      bytes.set(chunk, at);
      at += chunk.length;
    }
    return bytes;
  }
}
