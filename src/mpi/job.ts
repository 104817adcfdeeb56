// This rank's part in a job, from start to end. The launcher ends the whole job when a rank that has started MPI exits
// without finishing it, so a rank that fails needs only to exit, after its runtime has printed why.

import { DeviceError, LazuliError } from "../../fusion/errors.ts";
import { begin, describe, fail } from "../core/check.ts";
import { backend } from "../core/runtime.ts";
import type { Library } from "../native/ffi.ts";
import { compare, type Intent } from "./agreement.ts";
import { atExit, checkLaunch, threadsOfRank } from "./host.ts";
import { bindMpi, THREAD_FUNNELED } from "./library.ts";
import { fixedInts, sleep, Transport } from "./transport.ts";

const DEADLINE_SECONDS = 60, SETTLE_MS = 50;
/** The time that a leaving rank gets to print its own error, before ours ends the job. */
const GRACE_MS = 1000;

const LEAVING: Intent = { act: "has closed or ended", places: [], isLeaving: true };

/** For a call that blocks in C, where only the system can end the process. */
function withDeadline(library: Library, call: () => void): void {
  const alarm = library.bind("alarm", ["i32"], "i32");
  alarm?.(DEADLINE_SECONDS);
  try {
    call();
  } finally {
    alarm?.(0);
  }
}

function startMpi(library: Library): void {
  const answer = fixedInts(1), start = bindMpi(library, "MPI_Init_thread", ["pointer", "pointer", "i32", "pointer"]);
  bindMpi(library, "MPI_Initialized", ["pointer"])(answer);
  if (answer[0] !== 0) throw new DeviceError("connect: other code in this process has already started MPI");
  // The launcher overlooks a rank that dies before it gets here.
  withDeadline(library, () => start(null, null, THREAD_FUNNELED, answer));
}

function finishMpi(library: Library, size: number): void {
  // Over TCP, MPICH 4.0 can hang if one rank starts to finish while another is still in the last collective.
  if (size > 1) sleep(SETTLE_MS);
  withDeadline(library, bindMpi(library, "MPI_Finalize", []));
}

/** A user's function may throw anything, even what cannot be made a string. */
function failure(error: unknown): string {
  return `failed with ${error instanceof Error ? error : describe(error)}`;
}

/** A collective that is ready: what the ranks must agree on, and then what moves the data. */
export interface Prepared<R> extends Intent {
  run(): R;
}

export class Job {
  readonly transport: Transport;
  #isClosed = false;
  /** Why the ranks can no longer meet. */
  #breakdown: string | undefined;

  constructor(readonly library: Library) {
    checkLaunch(library);
    startMpi(library);
    this.transport = new Transport(library);
    const threads = threadsOfRank(library);
    if (this.transport.size > 1) backend.configure({ threads });
    atExit((code) => this.#end(code));
  }

  checkOpen(): void {
    if (this.#breakdown !== undefined) fail(LazuliError, `the job cannot go on: ${this.#breakdown}`);
    if (this.#isClosed) fail(LazuliError, "the connection is closed, and MPI cannot start twice in a process");
  }

  /** Either every rank runs the collective or every rank throws, so they stay in step even if they catch the error. */
  collective<R>(name: string, prepare: () => Prepared<R>): R {
    begin(name);
    this.checkOpen();
    let prepared: Prepared<R>;
    try {
      prepared = prepare();
    } catch (error) {
      this.#meet({ act: failure(error), places: [], hasFailed: true });
      throw error;
    }
    const disagreement = this.#meet(prepared);
    begin(name);
    if (disagreement) fail(disagreement.kind, disagreement.message);
    return prepared.run();
  }

  /** An error on one rank while data moves leaves the others in the middle of a collective. */
  moving<R>(move: () => R): R {
    try {
      return move();
    } catch (error) {
      this.#breakdown = `rank ${this.transport.rank} ${failure(error)}`;
      throw error;
    }
  }

  #meet(intent: Intent): ReturnType<typeof compare> {
    const disagreement = compare(this.transport, intent);
    if (disagreement?.isFinal) {
      this.#breakdown = disagreement.message;
      if (!intent.isLeaving) sleep(GRACE_MS);
    }
    return disagreement;
  }

  /** It does not throw, which in a `finally` block would hide the error that led there. */
  close(): void {
    if (this.#isClosed || this.#breakdown !== undefined) return;
    this.#isClosed = true;
    if (!this.#meet(LEAVING)) finishMpi(this.library, this.transport.size);
  }

  #end(code: number): number {
    const { rank, size } = this.transport;
    if (code === 0 || size === 1) this.close();
    if (this.#isClosed && this.#breakdown === undefined) return code;
    console.error(`Rank ${rank} of ${size} ends the job: ${this.#breakdown ?? `it exits with code ${code}`}`);
    return code || 1;
  }
}
