// Large factorisations by LAPACK. It keeps matrices by columns, so it sees the transpose of each of ours, whose
// algorithms keep vectors in rows for the same reason.

import { Matrix } from "../linalg/matrix.ts";
import type { Factorisations } from "../linalg/native.ts";
import type { Library } from "../native/ffi.ts";

/** Below this side, our own algorithms are as quick. */
const LEAST_SIDE = 48;
/** Below this many elements, more threads only get in each other's way. */
const THREADED = 2 ** 17;

/** A letter, an integer, or an array; a matrix stands for its elements and its leading dimension. */
type Argument = string | number | Matrix | Float64Array | Int32Array;
/** Gives `info`, which is 0 for success. */
type Routine = (...args: Argument[]) => number;

/** Each routine's arguments before `info`, and how many of them are letters. */
const SIGNATURES = { dpotrf: [4, 1], dgetrf: [5, 0], dgeqrf: [7, 0], dorgqr: [8, 0], dsyevd: [10, 2], dgesdd: [13, 1] };

function byReference(value: Argument): ArrayBufferView[] {
  if (value instanceof Matrix) return [value.data.subarray(value.start), Int32Array.of(value.down)];
  if (typeof value === "string") return [Uint8Array.of(value.charCodeAt(0))];
  return [typeof value === "number" ? Int32Array.of(value) : value];
}

/** Fortran takes everything by reference, and after that the length of each string. */
function routineOf(library: Library, name: string, [count, letters]: number[]): Routine | undefined {
  const parameters = [...Array<"pointer">(count + 1).fill("pointer"), ...Array<"i64">(letters).fill("i64")];
  const call = library.bind(`${name}_`, parameters, "void");
  return call && ((...args) => {
    const info = new Int32Array(1);
    call(...args.flatMap(byReference), info, ...Array<number>(letters).fill(1));
    return info[0];
  });
}

/** Asks `run` how much scratch it wants, and then runs it with that. */
function withScratch(run: (work: Float64Array, length: number) => number): number {
  const wanted = new Float64Array(1);
  run(wanted, -1);
  return run(new Float64Array(wanted[0]), wanted[0]);
}

/** Nothing if the library lacks one of the routines. `useThreads` is told whether a matrix is worth several. */
export function factorisationsOf(library: Library, useThreads: (isLarge: boolean) => void): Factorisations | undefined {
  const routines = Object.entries(SIGNATURES).map(([name, signature]) => routineOf(library, name, signature));
  if (routines.includes(undefined)) return;
  const [potrf, getrf, geqrf, orgqr, syevd, gesdd] = routines as Routine[];

  /** LAPACK promises nothing for NaN and Infinity. Its integers must also hold the size of its scratch. */
  function takes(a: Matrix): boolean {
    const side = Math.min(a.rows, a.columns);
    if (side < LEAST_SIDE || side > 20_000 || a.across !== 1 || !(a.largest() < Infinity)) return false;
    useThreads(a.rows * a.columns >= THREADED);
    return true;
  }

  return {
    factorCholesky: (a) => takes(a) ? { isDefinite: potrf("U", a.rows, a) === 0 } : undefined,

    factorLu(space, a, b) {
      if (!takes(a)) return;
      const n = a.rows, pivots = new Int32Array(n);
      let isFinite = false;
      space.scoped(() => {
        const columns = space.matrix(n, n).copy(a.transposed);
        getrf(n, n, columns, pivots);
        // OpenBLAS multiplies by a pivot's reciprocal, which overflows for a subnormal one.
        isFinite = columns.largest() < Infinity;
        if (isFinite) a.copy(columns.transposed);
      });
      if (!isFinite) return;
      return pivots.reduce((sign, pivot, i) => {
        if (pivot - 1 === i) return sign;
        b?.swapRows(i, pivot - 1);
        return -sign;
      }, 1);
    },

    lqOf(space, a) {
      if (!takes(a)) return;
      const { rows, columns } = a, count = Math.min(rows, columns), scales = new Float64Array(count);
      withScratch((...work) => geqrf(columns, rows, a, scales, ...work));
      const l = space.matrix(rows, count).copy(a.block(0, 0, rows, count)).keepLower();
      withScratch((...work) => orgqr(columns, count, count, a, scales, ...work));
      return [l, a.block(0, 0, count)];
    },

    // These two work on a copy, so that our own algorithm can take over if they do not converge.
    eigenOf(space, a) {
      if (!takes(a)) return;
      const n = a.rows, vectors = space.matrix(n, n).copy(a), values = new Float64Array(n);
      const integers = new Int32Array(3 + 5 * n);
      const info = withScratch((...work) => syevd("V", "U", n, vectors, values, ...work, integers, integers.length));
      return info === 0 ? [space.matrix(n, 1).load(values, 0), vectors] : undefined;
    },

    singularOf(space, a, withVectors) {
      if (!takes(a)) return;
      const { rows: n, columns } = a, copy = space.matrix(n, columns).copy(a), values = new Float64Array(n);
      const [vt, u] = [columns, n].map((width) => withVectors ? space.matrix(n, width) : space.matrix(1, 1));
      const job = withVectors ? "S" : "N", integers = new Int32Array(8 * n);
      if (withScratch((...work) => gesdd(job, columns, n, copy, values, vt, u, ...work, integers)) !== 0) return;
      return [space.matrix(n, 1).load(values, 0), ...withVectors ? [u.transposed, vt] : []];
    },
  };
}
