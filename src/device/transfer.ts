// Moves trees between the CPU and a GPU.

import { copyInto } from "../../fusion/dtype.ts";
import { DeviceError } from "../../fusion/errors.ts";
import { alias, stored } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import type { Gpu } from "../../gpu/run/device.ts";
import { begin, fail } from "../core/check.ts";
import { backend, computeAll, deviceOf, elementsOf, uploadedFrom } from "../core/runtime.ts";
import { Leaves } from "../trace/leaves.ts";
import { isTracing } from "../trace/program.ts";
import { backendOf, type GpuDevice } from "./handle.ts";

function moved(node: Node, gpu: Gpu): Node {
  if (node.place === gpu) return node;
  if (deviceOf(node)) fail(DeviceError, "the array is on another GPU: bring it back with toHost() first");
  if (node.place !== undefined && isTracing()) {
    fail(DeviceError, "move arrays before the function that is traced or differentiated");
  }
  const bound = alias(node, "copy");
  gpu.check(bound);
  // What is built from no stored data is computed there.
  if (node.place === undefined) return bound.at(gpu);
  gpu.memory.checkSize(4 * node.size);
  const copy = stored(gpu.upload(node.dtype, elementsOf(node)), node.shape);
  uploadedFrom.set(copy, node);
  node.handles++;
  return copy;
}

/**
 * The same tree with its arrays on a GPU. Expressions on them run there.
 *
 * ```ts
 * import { requestGpu, toDevice } from "lazuli/gpu";
 *
 * const { x } = toDevice({ x: lz.f32.array([1, 2]) }, await requestGpu());
 * lz.exp(x).device; // "gpu"
 * ```
 */
export function toDevice<T>(tree: T, device: GpuDevice): T {
  begin("toDevice");
  const gpu = backendOf(device), leaves = new Leaves(tree);
  return leaves.with(leaves.nodes.map((node) => moved(node, gpu)));
}

/**
 * Computes a tree's arrays together, and gives the same tree with them on the CPU. Errors on the GPU surface here.
 *
 * ```ts
 * import { requestGpu, toDevice, toHost } from "lazuli/gpu";
 *
 * const x = toDevice(lz.f32.array([1, 2]), await requestGpu());
 * await toHost({ total: lz.sum(x), squares: lz.square(x) }); // { total: 3, squares: [1, 4] }
 * ```
 */
export async function toHost<T>(tree: T): Promise<T> {
  begin("toHost");
  const leaves = new Leaves(tree), { nodes } = leaves, copies = new Map<Node, Node>();
  computeAll(nodes);
  await Promise.all([...new Set(nodes.map(deviceOf))].map(async (device) => {
    const own = nodes.filter((node) => deviceOf(node) === device);
    const arrays = await (device as Gpu | undefined)?.download(own.map((node) => node.buffer!));
    arrays?.forEach((elements, i) => {
      const { dtype, size, shape } = own[i];
      copies.set(own[i], stored(backend.store(dtype, size, (target) => copyInto(target, elements)), shape));
    });
  }));
  return leaves.with(nodes.map((node) => copies.get(node) ?? node));
}
