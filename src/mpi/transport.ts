// MPI's collectives, in place on typed arrays of any length.

import type { DType, TypedArray } from "../../fusion/dtype.ts";
import type { Library } from "../native/ffi.ts";
import { bindMpi, COMM_WORLD, DATATYPES, IN_PLACE, OPS } from "./library.ts";

export type NativeOp = keyof typeof OPS;

/** MPI counts in 32 bits. */
const MESSAGE_BYTES = 2 ** 30;
/** MPI allocates as much again for a reduction, and a piece of this size stays in the processor's cache. */
const REDUCE_BYTES = 2 ** 20;
/** A rank that has waited this long offers its core to others between looks. */
const SPIN_MS = 0.01;
/** A rank that has waited this long for the others to arrive starts to sleep between looks. */
const PATIENCE_MS = 5, NAP_MS = 0.1;

/** MPI keeps an address after the call that takes it. The elements of a small typed array would move without this. */
export function fixedInts(length: number): Int32Array {
  return new Int32Array(new ArrayBuffer(4 * length));
}

let bed: Int32Array | undefined;

export function sleep(ms: number): void {
  Atomics.wait(bed ??= new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

function inPieces(elements: TypedArray, bytes: number, use: (piece: TypedArray) => void): void {
  const step = bytes / elements.BYTES_PER_ELEMENT;
  if (elements.length > step) { for (let i = 0; i < elements.length; i += step) use(elements.subarray(i, i + step)); }
  else if (elements.length > 0) use(elements);
}

function bindAll(library: Library) {
  const I = "i32", P = "pointer";
  return {
    rank: bindMpi(library, "MPI_Comm_rank", [I, P]),
    size: bindMpi(library, "MPI_Comm_size", [I, P]),
    allReduce: bindMpi(library, "MPI_Iallreduce", ["i64", P, I, I, I, I, P]),
    broadcast: bindMpi(library, "MPI_Ibcast", [P, I, I, I, I, P]),
    allGather: bindMpi(library, "MPI_Iallgatherv", ["i64", I, I, P, P, P, I, I, P]),
    test: bindMpi(library, "MPI_Test", [P, P, P]),
    giveWay: library.bind("sched_yield", [], "i32"),
  };
}

/**
 * Each array must lie on an `ArrayBuffer` that has been made. The calls are MPI's nonblocking ones: its blocking ones
 * spin, so ranks that share a core would each wait out the other's time slice.
 */
export class Transport {
  readonly rank: number;
  readonly size: number;
  readonly #mpi: ReturnType<typeof bindAll>;
  readonly #request = fixedInts(1);
  readonly #done = fixedInts(1);
  readonly #status = fixedInts(5);
  readonly #counts: Int32Array;
  readonly #starts: Int32Array;

  constructor(library: Library, readonly communicator = COMM_WORLD) {
    this.#mpi = bindAll(library);
    const answer = fixedInts(1);
    this.#mpi.rank(communicator, answer);
    this.rank = answer[0];
    this.#mpi.size(communicator, answer);
    this.size = answer[0];
    this.#counts = fixedInts(this.size);
    this.#starts = fixedInts(this.size);
  }

  #wait(maySleep = false): void {
    for (let looks = 1, since = 0;; looks++) {
      this.#mpi.test(this.#request, this.#done, this.#status);
      if (this.#done[0] !== 0) return;
      if (looks % 8 !== 0) continue;
      const now = performance.now(), waited = now - (since ||= now);
      if (maySleep && waited > PATIENCE_MS) sleep(NAP_MS);
      else if (waited > SPIN_MS) this.#mpi.giveWay?.();
    }
  }

  /** The largest of each word, for ranks that may arrive far apart. */
  meet(words: Int32Array): void {
    this.#mpi.allReduce(IN_PLACE, words, words.length, DATATYPES.int32, OPS.max, this.communicator, this.#request);
    this.#wait(true);
  }

  /** `finish` sees each piece as it arrives. */
  allReduce(elements: TypedArray, dtype: DType, op: NativeOp, finish?: (piece: TypedArray) => void): void {
    inPieces(elements, REDUCE_BYTES, (piece) => {
      this.#mpi.allReduce(IN_PLACE, piece, piece.length, DATATYPES[dtype], OPS[op], this.communicator, this.#request);
      this.#wait();
      finish?.(piece);
    });
  }

  broadcast(elements: TypedArray, root: number): void {
    inPieces(elements, MESSAGE_BYTES, (piece) => {
      this.#mpi.broadcast(piece, piece.byteLength, DATATYPES.uint8, root, this.communicator, this.#request);
      this.#wait();
    });
  }

  /** `elements` has a part for each rank, of these lengths. Each rank has filled its own. */
  allGather(elements: TypedArray, lengths: readonly number[]): void {
    const width = elements.BYTES_PER_ELEMENT, bytes = DATATYPES.uint8;
    if (elements.byteLength > MESSAGE_BYTES) {
      let start = 0;
      lengths.forEach((length, rank) => this.broadcast(elements.subarray(start, start += length), rank));
    } else if (elements.length > 0) {
      for (let rank = 0, start = 0; rank < this.size; start += lengths[rank++]) {
        this.#counts[rank] = lengths[rank] * width;
        this.#starts[rank] = start * width;
      }
      this.#mpi.allGather(
        IN_PLACE,
        0,
        bytes,
        elements,
        this.#counts,
        this.#starts,
        bytes,
        this.communicator,
        this.#request,
      );
      this.#wait();
    }
  }

  /** Every rank's list of words. The lists have one length. */
  exchange(own: ArrayLike<number>): Int32Array[] {
    const { length } = own, all = fixedInts(length * this.size), lengths = Array<number>(this.size).fill(length);
    all.set(own, length * this.rank);
    this.allGather(all, lengths);
    return lengths.map((_, rank) => all.subarray(rank * length, (rank + 1) * length));
  }

  /** Every rank's text. */
  exchangeText(text: string): string[] {
    const own = new TextEncoder().encode(text), lengths = this.exchange([own.length]).map(([length]) => length);
    const all = new Uint8Array(new ArrayBuffer(lengths.reduce((a, b) => a + b)));
    let start = 0;
    const parts = lengths.map((length) => all.subarray(start, start += length));
    parts[this.rank].set(own);
    this.allGather(all, lengths);
    return parts.map((part) => new TextDecoder().decode(part));
  }
}
