// The implicit QR iteration, which rotates a band down to its diagonal. The band's elements are near 1 or smaller.

import { Defect } from "../matrix.ts";
import type { Band } from "./condense.ts";
import type { Rotations } from "./rotations.ts";

/** Two sweeps for each value are usual. */
const MAX_SWEEPS = 60;

/** Sweeps over rows `low` to `high`, both included. Elements up to `noise` count as zero. */
type Sweep = (d: Float64Array, e: Float64Array, low: number, high: number, noise: number) => void;

/** Sweeps over the last block that has not split, until every block is one element. */
function iterate({ diagonal, above }: Band, sweep: Sweep): void {
  const d = diagonal.elements, e = above.elements;
  const noise = Number.EPSILON / 16 * Math.max(diagonal.largest(), above.largest());
  // A shift is itself rounded, so a tighter test could never be met between two nearly equal values.
  const isSplit = (i: number) =>
    Math.abs(e[i]) <= Math.max(noise, Number.EPSILON * (Math.abs(d[i]) + Math.abs(d[i + 1])));
  for (let high = d.length - 1, sweeps = 0; high > 0;) {
    let low = high;
    while (low > 0 && !isSplit(low - 1)) low--;
    if (low > 0) e[low - 1] = 0;
    if (low === high) high--;
    else if (++sweeps > MAX_SWEEPS * d.length) throw new Defect("did not converge");
    else sweep(d, e, low, high, noise);
  }
}

/** The rotation that turns (x, y) to (length, 0). */
class Turn {
  cosine = 1;
  sine = 0;

  /** Gives the length. */
  aim(x: number, y: number): number {
    const squares = x * x + y * y;
    if (!(squares > 1e-280)) return this.#aimTiny(x, y);
    const length = Math.sqrt(squares);
    this.cosine = x / length;
    this.sine = y / length;
    return length;
  }

  #aimTiny(x: number, y: number): number {
    const length = Math.hypot(x, y), isNone = length < 1e-290;
    this.cosine = isNone ? 1 : x / length;
    this.sine = isNone ? 0 : y / length;
    return length;
  }
}

/** Wilkinson's shift: the eigenvalue of [[a, b], [b, c]] that is nearer to `c`. */
function shiftOf(a: number, b: number, c: number): number {
  const half = (a - c) / 2, root = Math.sqrt(half * half + b * b);
  return root === 0 ? c : c - b * b / (half < 0 ? half - root : half + root);
}

/** Leaves the eigenvalues of a symmetric band on its diagonal, in no order. */
export function diagonalizeSymmetric(band: Band, vectors: Rotations): void {
  const turn = new Turn();
  iterate(band, (d, e, low, high) => {
    let x = d[low] - shiftOf(d[high - 1], e[high - 1], d[high]), bulge = e[low];
    for (let i = low; i < high; i++) {
      const length = turn.aim(x, bulge), { cosine, sine } = turn;
      if (i > low) e[i - 1] = length;
      const mixed = (d[i + 1] - d[i]) * sine + 2 * cosine * e[i];
      d[i] += sine * mixed;
      d[i + 1] -= sine * mixed;
      x = e[i] = cosine * mixed - e[i];
      bulge = sine * e[i + 1];
      e[i + 1] *= cosine;
      vectors.add(i, cosine, sine);
    }
  });
  vectors.finish();
}

/** Leaves the singular values of an upper band on its diagonal, in no order and with any signs. */
export function diagonalizeUpper(band: Band, left?: Rotations, right?: Rotations): void {
  const ofColumns = new Turn(), ofRows = new Turn();

  /** Golub and Kahan's sweep. Only the choice of the first rotation uses squares. */
  const shifted: Sweep = (d, e, low, high) => {
    const before = high - 1 > low ? e[high - 2] : 0, a = d[high - 1], b = e[high - 1], c = d[high];
    let x = d[low] * d[low] - shiftOf(a * a + before * before, a * b, c * c + b * b), bulge = d[low] * e[low];
    for (let i = low; i < high; i++) {
      const length = ofColumns.aim(x, bulge), { cosine, sine } = ofColumns;
      if (i > low) e[i - 1] = length;
      const beside = cosine * e[i] - sine * d[i], next = cosine * d[i + 1];
      d[i] = ofRows.aim(cosine * d[i] + sine * e[i], sine * d[i + 1]);
      x = e[i] = ofRows.cosine * beside + ofRows.sine * next;
      d[i + 1] = ofRows.cosine * next - ofRows.sine * beside;
      bulge = ofRows.sine * e[i + 1];
      e[i + 1] *= ofRows.cosine;
      right?.add(i, ofColumns.cosine, ofColumns.sine);
      left?.add(i, ofRows.cosine, ofRows.sine);
    }
  };

  /** Demmel and Kahan's sweep, which carries a zero on the diagonal to the bottom and splits it off. */
  const unshifted: Sweep = (d, e, low, high) => {
    ofColumns.cosine = ofRows.cosine = 1;
    for (let i = low; i < high; i++) {
      const length = ofColumns.aim(d[i] * ofColumns.cosine, e[i]);
      if (i > low) e[i - 1] = ofRows.sine * length;
      d[i] = ofRows.aim(ofRows.cosine * length, d[i + 1] * ofColumns.sine);
      right?.add(i, ofColumns.cosine, ofColumns.sine);
      left?.add(i, ofRows.cosine, ofRows.sine);
    }
    const last = d[high] * ofColumns.cosine;
    e[high - 1] = last * ofRows.sine;
    d[high] = last * ofRows.cosine;
  };

  iterate(band, (d, e, low, high, noise) => {
    let hasZero = false;
    for (let i = low; i <= high; i++) if (Math.abs(d[i]) <= noise) d[i] = 0, hasZero = true;
    (hasZero ? unshifted : shifted)(d, e, low, high, noise);
  });
  left?.finish();
  right?.finish();
}
