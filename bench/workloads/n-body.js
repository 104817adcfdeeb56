// One step of n bodies under softened gravity, summed over all pairs. It gives the new positions and velocities.

import { random } from "../lib/data.js";

const SOFTENING = 0.01, DT = 0.01;

export const cases = [{ n: 2000 }];

export function inputs({ n }) {
  const masses = random([n], 3);
  return [random([n, 3], 1), random([n, 3], 2), { ...masses, data: masses.data.map(Math.abs) }];
}

export const lazuli = ({ lz, task }, data) =>
  task(data, (x, v, mass) => {
    const apart = lz.subtract(x, lz.expandDims(x, { axis: 1 }));
    const squared = lz.add(lz.sum(lz.square(apart), { axis: 2 }), SOFTENING);
    const pull = lz.multiply(mass, lz.pow(squared, -1.5));
    const acceleration = lz.sum(lz.multiply(apart, lz.expandDims(pull, { axis: 2 })), { axis: 1 });
    const velocity = lz.add(v, lz.multiply(acceleration, DT));
    return [lz.add(x, lz.multiply(velocity, DT)), velocity];
  });

export const jax = ({ np, task }, data) =>
  task(data, (x, v, mass) => {
    const apart = x.ref.sub(np.expandDims(x.ref, 1));
    const pull = mass.mul(np.power(np.square(apart.ref).sum(2).add(SOFTENING), -1.5));
    const velocity = v.add(apart.mul(np.expandDims(pull, 2)).sum(1).mul(DT));
    return [x.add(velocity.ref.mul(DT)), velocity];
  });

export const scipy = {
  setup: `
def step(x, v, mass):
    apart = x - x[:, None]
    pull = mass * (np.einsum("ijk,ijk->ij", apart, apart) + ${SOFTENING}) ** -1.5
    velocity = v + ${DT} * (pull[:, None] @ apart)[:, 0]
    return x + ${DT} * velocity, velocity`,
  timed: "step(*inputs)",
};
