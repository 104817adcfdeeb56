// The operators, functions and constants that a formula can name. Maps hold them, since an object has a `constructor`.

import { einsum, tensordot } from "../einsum/einsum.ts";
import { stopGradient } from "../autodiff/derivatives.ts";
import { svdvals } from "../linalg/decompose.ts";
import { det } from "../linalg/determinant.ts";
import { norm, trace } from "../linalg/norm.ts";
import { lstsq, pinv } from "../linalg/pseudoinverse.ts";
import { cholesky, choleskySolve, inv, solve, solveTriangular } from "../linalg/solve.ts";
import { gelu, logSoftmax, oneHot, relu, sigmoid, silu, softmax, softplus } from "../nn/activations.ts";
import { conv2d } from "../nn/convolution.ts";
import { crossEntropy, layerNorm, meanSquaredError } from "../nn/losses.ts";
import { avgPool2d, maxPool2d } from "../nn/pooling.ts";
import { concat, repeat, roll, stack, tile, tril, triu } from "../ops/assemble.ts";
import * as binary from "../ops/binary.ts";
import { matmul, outer, vecdot } from "../ops/contract.ts";
import { arange, astype, eye, full, fullLike, linspace, ones, onesLike, zeros, zerosLike } from "../ops/create.ts";
import { diag } from "../ops/grids.ts";
import { accumarray, scatterAdd, take, takeAlongAxis } from "../ops/indexing.ts";
import { pad } from "../ops/pad.ts";
import {
  all,
  any,
  argmax,
  argmin,
  countNonzero,
  logsumexp,
  max,
  mean,
  min,
  prod,
  std,
  sum,
  variance,
} from "../ops/reduce.ts";
import { clip, isclose, where } from "../ops/select.ts";
import { setSlice, slice } from "../ops/slice.ts";
import { bincount, cov } from "../ops/statistics.ts";
import * as unary from "../ops/unary.ts";
import {
  broadcastTo,
  diagonal,
  expandDims,
  flip,
  matrixTranspose,
  moveaxis,
  reshape,
  squeeze,
  swapaxes,
  transpose,
} from "../ops/views.ts";
import { compress } from "../order/filter.ts";
import { interp } from "../order/interpolate.ts";
import { median, quantile } from "../order/quantile.ts";
import { cumulativeProd, cumulativeSum, diff } from "../order/scan.ts";
import { argsort, searchsorted, sort } from "../order/sort.ts";
import type { Callable } from "./numbers.ts";

export interface Operator {
  readonly f: Callable;
  /** A higher one binds tighter. */
  readonly level: number;
}

export const COMPARISON = 1, PREFIX = 8, POWER = 9;

function vocabularyOf() {
  const { add, subtract, multiply, divide, floorDivide, remainder, equal, notEqual, less, lessEqual } = binary;
  const levels: Record<string, Callable>[] = [
    { "==": equal, "!=": notEqual, "<": less, "<=": lessEqual, ">": binary.greater, ">=": binary.greaterEqual },
    { "|": binary.bitwiseOr },
    { "^": binary.bitwiseXor },
    { "&": binary.bitwiseAnd },
    { "<<": binary.bitwiseLeftShift, ">>": binary.bitwiseRightShift },
    { "+": add, "-": subtract },
    { "*": multiply, "@": matmul, "/": divide, "//": floorDivide, "%": remainder },
    {},
    { "**": binary.pow },
  ];
  const { unary: _helper, ...ofOne } = unary;
  const elementwise = { ...ofOne, ...binary, gelu, relu, sigmoid, silu, softplus, where };
  // deno-fmt-ignore
  const others = {
    all, any, argmax, argmin, countNonzero, logsumexp, max, mean, median, min, prod, quantile, std, sum, variance,
    argsort, compress, cumulativeProd, cumulativeSum, diff, searchsorted, sort, clip, isclose, stopGradient,
    broadcastTo, diagonal, expandDims, flip, matrixTranspose, moveaxis, reshape, squeeze, transpose,
    concat, pad, repeat, roll, stack, tile, tril, triu, accumarray, scatterAdd, take, takeAlongAxis,
    arange, astype, eye, full, fullLike, linspace, ones, onesLike, zeros, zerosLike,
    einsum, matmul, outer, tensordot, vecdot, bincount, cov, diag, interp, setSlice, slice, swapaxes,
    cholesky, choleskySolve, det, inv, lstsq, norm, pinv, solve, solveTriangular, svdvals, trace,
    avgPool2d, conv2d, crossEntropy, layerNorm, logSoftmax, maxPool2d, meanSquaredError, oneHot, softmax,
  };
  const mapOf = <T>(table: Record<string, T>): ReadonlyMap<string, T> => new Map(Object.entries(table));
  return {
    infix: new Map<string, Operator>(
      levels.flatMap((table, i) => Object.entries(table).map(([symbol, f]) => [symbol, { f, level: COMPARISON + i }])),
    ),
    prefix: mapOf<Callable>({ "-": unary.negative, "~": unary.bitwiseInvert }),
    attributes: mapOf<Callable>({ T: transpose, mT: matrixTranspose }),
    functions: mapOf<Callable>({ ...elementwise, ...others }),
    elementwise: new Set<Callable>(Object.values(elementwise)),
    constants: mapOf({ True: true, False: false, None: null, pi: Math.PI, e: Math.E, inf: Infinity, nan: NaN }),
  };
}

let made: ReturnType<typeof vocabularyOf> | undefined;

/** Made on first use, so that it costs a program with no formula nothing. */
export function vocabulary(): ReturnType<typeof vocabularyOf> {
  return made ??= vocabularyOf();
}
