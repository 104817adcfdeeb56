// The options that many operations share, and what they choose.

import { type DType, isFloat } from "../../fusion/dtype.ts";
import { DTypeError, ShapeError } from "../../fusion/errors.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { type Axes, checkAxes, checkAxis, checkDType, fail } from "../core/check.ts";

/** An option that names one axis. */
export interface AxisOption {
  /** Negative axes count from the end. */
  readonly axis?: number;
}

/** An option that names one axis or several. */
export interface AxesOption {
  /** Negative axes count from the end. */
  readonly axis?: Axes;
}

/** The option that chooses a result's dtype. */
export interface DTypeOption<D extends DType = DType> {
  /** The result's dtype. */
  readonly dtype?: D;
}

/** An axis that must be named unless there is only one. */
export function soleAxis({ shape }: Node, axis: number | undefined): number {
  if (axis === undefined && shape.length > 1) fail(ShapeError, `needs an axis for shape ${showShape(shape)}`);
  return checkAxis(axis ?? 0, shape);
}

/** Distinct axes in ascending order, or all of them. */
export function sortedAxes(given: Axes | undefined, { shape }: Node): number[] {
  const axes = checkAxes(given, shape);
  return given === undefined || axes.length < 2 ? axes : axes.sort((a, b) => a - b);
}

/** The dtype that the options name, if they do. */
export function chosenType({ dtype }: DTypeOption, fallback: DType): DType {
  return dtype === undefined ? fallback : checkDType(dtype);
}

/** The same, for a result that must be a float. */
export function chosenFloat(options: DTypeOption, fallback: DType): DType {
  const dtype = chosenType(options, fallback);
  return isFloat(dtype) ? dtype : fail(DTypeError, `dtype must be float32 or float64, but is ${dtype}`);
}
