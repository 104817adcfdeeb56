// The heat equation on a plate whose edges keep their temperature, by explicit five-point steps.

import * as lz from "../../mod.ts";

type Plate = lz.NDArray<"float32">;

/** `rate` is the diffusivity times the time step over the squared spacing. Above 1/4 the steps are unstable. */
export function diffuse(start: Plate, rate: number, steps: number): Plate {
  function step(u: Plate): Plate {
    const centre = lz.slice(u, [[1, -1], [1, -1]]);
    const up = lz.slice(u, [[null, -2], [1, -1]]), down = lz.slice(u, [[2, null], [1, -1]]);
    const left = lz.slice(u, [[1, -1], [null, -2]]), right = lz.slice(u, [[1, -1], [2, null]]);
    const laplacian = up.pipe(lz.add(down), lz.add(left), lz.add(right), lz.subtract(lz.multiply(centre, 4)));
    return lz.setSlice(u, [[1, -1], [1, -1]], lz.add(centre, lz.multiply(laplacian, rate)));
  }
  return lz.iterate(step, start, steps);
}
