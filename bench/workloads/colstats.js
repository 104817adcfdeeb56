// Each column less its mean, over its standard deviation.

import { random } from "../lib/data.js";

export const cases = [{ rows: 100_000, cols: 64 }];
export const inputs = ({ rows, cols }) => [random([rows, cols], 1)];

export const lazuli = ({ lz, task }, data) =>
  task(data, (x) => lz.divide(lz.subtract(x, lz.mean(x, { axis: 0 })), lz.std(x, { axis: 0 })));

export const jax = ({ np, task }, data) => task(data, (x) => x.ref.sub(x.ref.mean(0)).div(np.std(x, 0)));

export const tfjs = ({ task }, data) =>
  task(data, (x) => {
    const centred = x.sub(x.mean(0));
    return centred.div(centred.square().mean(0).sqrt());
  });

export const numpy = ({ np, spread, t, task }, data) =>
  task(data, (x) => {
    const centred = t(x.subtract(spread(t(x.mean(0)), x.shape)));
    return centred.divide(spread(t(np.sqrt(t(t(np.square(centred)).mean(0)))), x.shape));
  });
