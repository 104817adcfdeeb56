// Reflects a matrix down to two or three diagonals, from which rotations find its singular values or eigenvalues.

import type { Matrix } from "../matrix.ts";
import { addProduct, dot } from "../multiply.ts";
import type { Workspace } from "../workspace.ts";
import { makeReflection, reflect } from "./householder.ts";

/** The steps whose updates are put off, and then made by one product. */
const PANEL = 16;
/** Up to this side, putting them off costs more than it saves. */
const SMALL = 64;

/** The diagonal and the one above it, as rows. */
export interface Band {
  readonly diagonal: Matrix;
  readonly above: Matrix;
}

/** The matrix `base − leftᵀ right`. Rows of `left` and `right` that are not in use yet are zero. */
class Updated {
  constructor(
    readonly space: Workspace,
    readonly base: Matrix,
    readonly left: Matrix,
    readonly right: Matrix,
    readonly shares: Matrix,
  ) {}

  static of(space: Workspace, base: Matrix, updates: number): Updated {
    const [left, right] = [base.rows, base.columns].map((length) => space.zeros(updates, length));
    return new Updated(space, base, left, right, space.matrix(1, updates));
  }

  get transposed(): Updated {
    return new Updated(this.space, this.base.transposed, this.right, this.left, this.shares);
  }

  /** Writes row `i` after `count` updates to `target`, from column `from` on. */
  readRow(target: Matrix, i: number, from: number, count: number): Matrix {
    const part = target.row(0, from).copy(this.base.row(i, from));
    addProduct(part, this.left.block(0, i, count, 1).transposed, this.right.block(0, from, count), -1);
    return part;
  }

  /** Writes the row `x` times the matrix after `count` updates to `target`. */
  multiply(target: Matrix, x: Matrix, count: number): void {
    // Shapes that repeat need few plans.
    const { space, left, right } = this, used = Math.min(left.rows, Math.ceil(count / 8) * 8);
    const shares = space.multiply(this.shares.block(0, 0, 1, used), x, left.block(0, 0, used).transposed);
    space.multiply(target, x, this.base);
    space.subtractProduct(target, shares, right.block(0, 0, used));
  }

  /** Takes `xᵀ y` from the matrix, as update number `index`. */
  record(index: number, x: Matrix, y: Matrix): void {
    this.left.row(index).copy(x);
    this.right.row(index).copy(y);
  }

  /** Makes the updates to all but the first `done` rows and columns. */
  finish(done: number): void {
    this.space.subtractProduct(
      this.base.block(done, done),
      this.left.block(0, done).transposed,
      this.right.block(0, done),
    );
  }
}

/**
 * Runs `step` for each place on the diagonal, with its place within the current panel, until what is left is small.
 * Gives the number of steps.
 */
function inPanels(space: Workspace, a: Matrix, step: (rest: Updated, first: number, j: number) => void): number {
  let first = 0;
  for (; a.rows - first > SMALL; first += PANEL) {
    space.scoped(() => {
      const rest = Updated.of(space, a.block(first, first), 2 * PANEL);
      for (let j = 0; j < PANEL; j++) step(rest, first, j);
      rest.finish(PANEL);
    });
  }
  return first;
}

/** Destroys the symmetric `a`. The reflections act on all but the first element of a vector. */
export function tridiagonalize(space: Workspace, a: Matrix): Band & { reflections: Matrix } {
  const n = a.rows, diagonal = space.matrix(1, n), above = space.zeros(1, n);
  const vectors = space.zeros(n, n), image = space.matrix(1, n), half = space.matrix(1, 1);
  const done = inPanels(space, a, (rest, first, j) => {
    const i = first + j, v = vectors.row(i, first), w = image.row(0, first);
    diagonal.set(0, i, rest.readRow(v, j, j, 2 * j).get(0, 0));
    v.set(0, j, 0);
    above.set(0, i, makeReflection(v.row(0, j + 1)));
    // Reflecting both sides takes vᵀw + wᵀv from the matrix, where w = va − (v a vᵀ / 2) v.
    rest.multiply(w, v, 2 * j);
    half.set(0, 0, dot(w, 0, v.transposed, 0) / 2);
    addProduct(w, half, v, -1);
    rest.record(2 * j, v, w);
    rest.record(2 * j + 1, w, v);
  });
  for (let i = done; i < n; i++) {
    diagonal.set(0, i, a.get(i, i));
    if (i + 1 === n) break;
    above.set(0, i, makeReflection(vectors.row(i, i + 1).copy(a.row(i, i + 1))));
    reflect(a, i + 1, vectors, i, i + 1);
    reflect(a.transposed, i + 1, vectors, i, i + 1);
  }
  return { diagonal, above, reflections: vectors.block(0, 1, n - 1) };
}

/** Destroys the square `a`. The reflections on the right act on all but the first element of a vector. */
export function bidiagonalize(space: Workspace, a: Matrix): Band & { left: Matrix; right: Matrix } {
  const n = a.rows, diagonal = space.matrix(1, n), above = space.zeros(1, n);
  const left = space.zeros(n, n), right = space.zeros(n, n), image = space.matrix(1, n);
  const done = inPanels(space, a, (rest, first, j) => {
    const i = first + j, u = left.row(i, first), v = right.row(i, first), w = image.row(0, first);
    diagonal.set(0, i, makeReflection(rest.transposed.readRow(u, j, j, 2 * j)));
    rest.multiply(w, u, 2 * j);
    rest.record(2 * j, u, w);
    above.set(0, i, makeReflection(rest.readRow(v, j, j + 1, 2 * j + 1)));
    rest.transposed.multiply(w, v, 2 * j + 1);
    rest.record(2 * j + 1, w, v);
  });
  for (let i = done, columns = a.transposed; i < n; i++) {
    diagonal.set(0, i, makeReflection(left.row(i, i).copy(columns.row(i, i))));
    if (i + 1 === n) break;
    reflect(columns, i + 1, left, i, i);
    above.set(0, i, makeReflection(right.row(i, i + 1).copy(a.row(i, i + 1))));
    reflect(a, i + 1, right, i, i + 1);
  }
  return { diagonal, above, left, right: right.block(0, 1, n - 1) };
}
