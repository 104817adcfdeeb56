// The parameters of views and pads: how the axes of two arrays relate.

import { range } from "../shape.ts";
import type { Operation } from "./node.ts";

/** A position on an axis: `offset`, plus a 0-d `int32` input if there is one, so that it may change between runs. */
export interface Origin<N> {
  readonly offset: number;
  readonly shift?: N;
}

/** One axis of a view's source: its index is the origin plus the view's indices, each times its step. */
export interface ViewAxis<N> extends Origin<N> {
  readonly steps: readonly number[];
}

/** One axis of a pad: element `i` of the value lands at the origin plus `i` times a positive step. */
export interface PadAxis<N> extends Origin<N> {
  readonly step: number;
}

type WithInputs<N> = Operation & { readonly inputs: readonly N[] };

export function encodeAxes<N>(axes: readonly (ViewAxis<N> | PadAxis<N>)[]): { params: number[]; shifts: N[] } {
  const params: number[] = [], shifts: N[] = [];
  for (const axis of axes) {
    params.push(axis.offset, axis.shift ? 1 : 0);
    if ("steps" in axis) params.push(...axis.steps);
    else params.push(axis.step);
    if (axis.shift) shifts.push(axis.shift);
  }
  return { params, shifts };
}

function decodeAxes<N>({ params, inputs }: WithInputs<N>, stepCount: number, firstShift: number): ViewAxis<N>[] {
  const axes: ViewAxis<N>[] = [];
  for (let at = 0, next = firstShift; at < params.length; at += 2 + stepCount) {
    const shift = params[at + 1] ? inputs[next++] : undefined;
    axes.push({ offset: params[at], shift, steps: params.slice(at + 2, at + 2 + stepCount) });
  }
  return axes;
}

export function viewAxes<N>(view: WithInputs<N>): ViewAxis<N>[] {
  return decodeAxes(view, view.shape.length, 1);
}

export function padAxes<N>(pad: WithInputs<N>): PadAxis<N>[] {
  return decodeAxes(pad, 1, 2).map(({ offset, shift, steps }) => ({ offset, shift, step: steps[0] }));
}

/** For a reduction over inputs of `rank` axes: which of those each of its own axes is. */
export function keptAxesOf({ shape, params }: Operation, rank: number): number[] {
  return shape.length === rank ? range(rank) : range(rank).filter((axis) => !params.includes(axis));
}
