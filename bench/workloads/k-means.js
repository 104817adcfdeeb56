// Ten rounds of Lloyd's algorithm from given centres. Each library finds distances and sums in the way that suits it.

import { random } from "../lib/data.js";

const ROUNDS = 10;

export const cases = [{ n: 50_000, k: 32, d: 16 }];

/** Points lie around the centres, so that rounding seldom moves one to another cluster. */
export function inputs({ n, k, d }) {
  const centres = random([k, d], 1), points = random([n, d], 2);
  return [centres, { ...points, data: points.data.map((noise, i) => noise + centres.data[i % (k * d)]) }];
}

export const lazuli = ({ lz, task }, data, { k }) =>
  task(data, (start, points) =>
    lz.iterate(
      (centres) => {
        const distances = lz.sum(lz.square(lz.subtract(lz.expandDims(points, { axis: 1 }), centres)), { axis: 2 });
        const labels = lz.argmin(distances, { axis: 1 });
        const sums = lz.scatterAdd(lz.zerosLike(centres), labels, points, { axis: 0 });
        const counts = lz.accumarray(labels, 1, { size: k });
        return lz.divide(sums, lz.expandDims(lz.astype(lz.maximum(counts, 1), "float32"), { axis: 1 }));
      },
      start,
      ROUNDS,
    ));

export function jax({ jax, np, loop }, data, { k }) {
  const direct = (centres, points) => np.square(np.expandDims(points, 1).sub(centres)).sum(2);
  const byProduct = (centres, points) =>
    np.square(centres.ref).sum(1).sub(np.matmul(points, centres.transpose()).mul(2));
  return [direct, byProduct].flatMap((distances) =>
    loop(data, ROUNDS, (centres, points) => {
      const members = jax.nn.oneHot(np.argmin(distances(centres, points.ref), 1), k).transpose();
      return np.matmul(members.ref, points).div(np.maximum(members.sum(1, { keepdims: true }), 1));
    })
  );
}

export const scipy = {
  setup: `
def lloyd(centres, points):
    for _ in range(${ROUNDS}):
        labels = ((centres * centres).sum(1) - 2 * (points @ centres.T)).argmin(1)
        members = np.eye(len(centres), dtype=points.dtype)[labels].T
        centres = members @ points / np.maximum(members.sum(1, keepdims=True), 1)
    return centres`,
  timed: "lloyd(*inputs)",
};
