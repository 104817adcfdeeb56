// The softmax of each row.

import { random } from "../lib/data.js";

export const cases = [{ rows: 4096, cols: 1024 }];
export const inputs = ({ rows, cols }) => [random([rows, cols], 1, { scale: 4 })];

export const lazuli = ({ lz, task }, data) => task(data, lz.nn.softmax);

export const jax = ({ jax, task }, data) => task(data, (x) => jax.nn.softmax(x, -1));

export const tfjs = ({ tf, task }, data) => task(data, tf.softmax);

export const numpy = ({ softmax, task }, data) => task(data, softmax);
