// Sweeps of plane rotations down the rows of a basis.

import type { Matrix } from "../matrix.ts";
import type { Workspace } from "../workspace.ts";

/** How many sweeps are gathered before they are applied. */
const SWEEPS = 24;
/** A shorter row is rotated directly. */
const LONG_ROW = 128;

/** Rotates row `i` with the next, over columns `from` to `to`. The rows are contiguous. */
function rotate(basis: Matrix, i: number, cosine: number, sine: number, from: number, to: number): void {
  const { data, down } = basis, first = basis.at(i, 0);
  for (let p = first + from, end = first + to; p < end; p++) {
    const x = data[p], y = data[p + down];
    data[p] = cosine * x + sine * y;
    data[p + down] = cosine * y - sine * x;
  }
}

/**
 * Rotates a basis. For a large one it gathers sweeps and cuts them into slanted strips, each of which touches few rows.
 * A strip's rotations make one small matrix, which a product applies.
 */
export class Rotations {
  /** The cosines and sines, by sweep and row. A cosine of 1 with a sine of 0 is no rotation. */
  readonly #cosines: Matrix | undefined;
  readonly #sines: Matrix | undefined;
  #sweep = 0;
  #last = -1;

  constructor(readonly space: Workspace, readonly basis: Matrix) {
    if (basis.columns < LONG_ROW || !basis.inHeap) return;
    this.#cosines = space.matrix(SWEEPS, basis.rows).fill(1);
    this.#sines = space.zeros(SWEEPS, basis.rows);
  }

  /** Rotates row `i` with the next. */
  add(i: number, cosine: number, sine: number): void {
    if (this.#cosines === undefined) return rotate(this.basis, i, cosine, sine, 0, this.basis.columns);
    if (i <= this.#last && ++this.#sweep === SWEEPS) this.finish();
    this.#cosines.set(this.#sweep, i, cosine);
    this.#sines!.set(this.#sweep, i, sine);
    this.#last = i;
  }

  /** Applies all that has been gathered. */
  finish(): void {
    if (this.#cosines === undefined) return;
    for (let top = 0; top < this.basis.rows + SWEEPS; top += SWEEPS) this.space.scoped(() => this.#applyStrip(top));
    this.#cosines.fill(1);
    this.#sines!.fill(0);
    this.#sweep = 0;
    this.#last = -1;
  }

  /** The strip starts at row `top` in the first sweep, and one row higher in each later one. */
  #applyStrip(top: number): void {
    const { space, basis } = this, cosines = this.#cosines!, sines = this.#sines!;
    const first = Math.max(0, top - SWEEPS), count = Math.min(basis.rows, top + SWEEPS + 1) - first;
    let strip: Matrix | undefined;
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      const start = Math.max(0, top - sweep), end = Math.min(basis.rows - 1, top - sweep + SWEEPS);
      for (let i = start; i < end; i++) {
        const cosine = cosines.get(sweep, i), sine = sines.get(sweep, i);
        if (sine === 0 && cosine === 1) continue;
        // Outside these columns, both rows still hold the identity's zeros.
        const to = Math.min(count, i + sweep + 2 - first);
        rotate(strip ??= space.identity(count), i - first, cosine, sine, start - first, to);
      }
    }
    if (strip === undefined) return;
    const rows = basis.block(first, 0, count);
    rows.copy(space.multiply(space.matrix(count, basis.columns), strip, rows));
  }
}
