// The choice between the CPU and a GPU.

import { requestGpu, toDevice } from "../../gpu.ts";
import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";

export interface Placement {
  /** Computes a tree's arrays, and puts them where the work is to run. */
  place<T>(tree: T): T;
  readonly where: string;
}

export async function placeOn(gpu: boolean): Promise<Placement> {
  if (!gpu) return { place: (tree) => lz.evaluate(tree), where: "the CPU" };
  const device = await requestGpu().catch(({ message }: Error) => quit(`${message}\nLeave out --gpu to use the CPU.`));
  function place<T>(tree: T): T {
    try {
      return lz.evaluate(toDevice(tree, device));
    } catch (error) {
      if (!(error instanceof lz.DeviceError)) throw error;
      quit(`${error.message}\nLower --images, or leave out --gpu.`);
    }
  }
  return { place, where: device.name };
}
