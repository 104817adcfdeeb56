// Plane rotations of neighbouring rows, which turn the identity into a basis.

import { launchRotations } from "../kernels.ts";
import { LANES } from "../loops/lanes.ts";
import type { Matrix } from "../matrix.ts";
import type { Workspace } from "../workspace.ts";

/** How many rotations of successive rows make a run, within which the kernel keeps a row in its registers. */
const RUN = 8;
/** How many runs are gathered for each row before the kernel applies them. */
const RUNS_PER_ROW = 8;
/** Fewer rows are not worth a kernel. */
const LEAST_ROWS = 24;

export class Rotations {
  readonly basis: Matrix;
  /** What the kernel takes: the basis with room for whole vectors and whole runs, and the runs. */
  readonly #gathered: { padded: Matrix; runs: Matrix } | undefined;
  #count = 0;
  /** The rows that the last run starts at, and has reached. */
  #first = 0;
  #last = 0;

  /** Columns beyond the square stay zero. */
  constructor(space: Workspace, rows: number, columns = rows) {
    if (!space.usesHeap || rows < LEAST_ROWS) {
      this.basis = space.identity(rows, columns);
      return;
    }
    const width = Math.ceil(rows / LANES) * LANES, whole = space.zeros(rows + RUN, Math.max(width, columns));
    const runs = space.matrix(RUNS_PER_ROW * rows, 1 + 2 * RUN);
    this.basis = whole.block(0, 0, rows, columns);
    this.basis.diagonal.fill(1);
    if (runs.inHeap && whole.inHeap) this.#gathered = { padded: whole.block(0, 0, whole.rows, width), runs };
  }

  /** Rotates row `i` with the next. */
  add(i: number, cosine: number, sine: number): void {
    if (this.#gathered === undefined) rotate(this.basis, i, cosine, sine);
    else this.#gather(this.#gathered.runs, i, cosine, sine);
  }

  #gather(runs: Matrix, i: number, cosine: number, sine: number): void {
    if (this.#count === 0 || i <= this.#last || i >= this.#first + RUN) this.#startRun(runs, i);
    const at = runs.at(this.#count, 1 + 2 * (i - this.#first));
    runs.data[at] = cosine, runs.data[at + 1] = sine;
    this.#last = i;
  }

  /** Its rotations do nothing until they are set. */
  #startRun(runs: Matrix, first: number): void {
    if (this.#count + 1 === runs.rows) this.finish();
    const { data } = runs, start = runs.at(++this.#count, 0);
    data[start] = this.#first = first;
    for (let p = start + 1; p < start + runs.columns; p += 2) data[p] = 1, data[p + 1] = 0;
  }

  /** Applies all that has been gathered. */
  finish(): void {
    if (this.#count === 0) return;
    const { padded, runs } = this.#gathered!;
    runs.set(0, 0, this.#count);
    launchRotations(padded, runs);
    this.#count = 0;
  }
}

function rotate(basis: Matrix, i: number, cosine: number, sine: number): void {
  const { data, rows, down } = basis;
  for (let p = basis.at(i, 0), end = p + rows; p < end; p++) {
    const x = data[p], y = data[p + down | 0];
    data[p] = cosine * x + sine * y;
    data[p + down | 0] = cosine * y - sine * x;
  }
}
