// Results that a loop on the host writes straight into the heap, ahead of their routines and before their length is known.

import { CpuBuffer } from "../../../cpu/memory/buffer.ts";
import { newArray } from "../../../cpu/memory/system.ts";
import { aligned } from "../../../fusion/allocator.ts";
import type { DType, TypedArray } from "../../../fusion/dtype.ts";
import { stored } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { recipeFor, type Replayable } from "../../../fusion/recipe.ts";
import { backend, bufferOf } from "../../core/runtime.ts";

/** The elements with no copy, unless they were evicted. They are valid until the heap is next used. */
export function inPlace({ array, heap, address, dtype, length }: CpuBuffer): TypedArray | undefined {
  return array ?? (address < 0 ? undefined : heap!.view(dtype, address, length));
}

/** Room for elements of any value. Like all that has no recipe, it is copied out if it is evicted. */
export function reserve(dtype: DType, length: number): CpuBuffer {
  return backend.store(dtype, length, () => {}) as CpuBuffer;
}

/** The first `length` elements of `room`, whose other memory is free again. */
export function trimmed(room: CpuBuffer, length: number): Node {
  const { heap, address, dtype, array } = room;
  const buffer = new CpuBuffer(dtype, length, array?.length === length ? array : array?.slice(0, length));
  if (address >= 0) {
    const kept = aligned(buffer.bytes || 1), spare = aligned(room.bytes) - kept;
    heap!.transfer(room, buffer);
    if (spare > 0) heap!.free(address + kept, spare);
  }
  return stored(buffer, [length]);
}

/** Notes that `routine` gives the elements of `node` from computed `inputs`, so that evicting them is free. */
export function setRecipe(node: Node, routine: Routine, inputs: Node[], params: readonly number[], work: number): void {
  const buffer = node.buffer as CpuBuffer;
  if (buffer.address < 0) return;
  const source: Replayable<CpuBuffer> = {
    work,
    resultBytes: buffer.bytes,
    replay(given, _, [result]) {
      const output = newArray(result.dtype, result.length);
      routine.run(output, given.map((input) => input.outside()), params);
      result.array = output;
    },
  };
  buffer.recipe = recipeFor(source, inputs.map(bufferOf) as CpuBuffer[], [], [buffer]);
  buffer.heap!.touch(buffer);
}
