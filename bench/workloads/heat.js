// The heat equation on a square plate: 1,000 steps of a five-point stencil, as examples/heat.ts takes them.

import { random } from "../lib/data.js";

const RATE = 0.2, STEPS = 1000;

export const cases = [{ side: 64 }, { side: 256 }];
export const inputs = ({ side }) => [random([side, side], 1)];

export async function lazuli({ example, task }, data) {
  const { diffuse } = await example("heat");
  return task(data, (u) => diffuse(u, RATE, STEPS));
}

/** It cannot set a slice, so the change is padded with zeros. */
export const jax = ({ np, loop }, data, { side }) =>
  loop(data, STEPS, (u) => {
    const at = (row, column) => u.ref.slice([row, side - 2 + row], [column, side - 2 + column]);
    const laplacian = at(0, 1).add(at(2, 1)).add(at(1, 0)).add(at(1, 2)).sub(at(1, 1).mul(4));
    return u.add(np.pad(laplacian.mul(RATE), 1));
  });

export const scipy = {
  setup: `
def diffuse(u):
    u = u.copy()
    for _ in range(${STEPS}):
        u[1:-1, 1:-1] += ${RATE} * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])
    return u`,
  timed: "diffuse(*inputs)",
};
