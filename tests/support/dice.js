// Seeded choices and data.

import * as lz from "../../mod.ts";

export const DTYPES = ["bool", "uint8", "int32", "uint32", "int64", "float32", "float64"];

export const isFloat = (dtype) => dtype.startsWith("float");
export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
export const range = (count) => Array.from({ length: count }, (_, i) => i);

export class Dice {
  constructor(seed) {
    this.state = seed | 0;
  }

  /** In [0, 1), by SplitMix32. */
  fraction() {
    let bits = this.state = this.state + 0x9e3779b9 | 0;
    bits = Math.imul(bits ^ bits >>> 16, 0x21f0aaad);
    bits = Math.imul(bits ^ bits >>> 15, 0x735a2d97);
    return ((bits ^ bits >>> 15) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  between(low, high) {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(p = 0.5) {
    return this.fraction() < p;
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  shuffled(items) {
    return items.map((item) => [this.fraction(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
  }

  /** A stored array whose elements `draw` gives. */
  array(shape, dtype, draw) {
    const values = new Float64Array(sizeOf(shape));
    for (let i = 0; i < values.length; i++) values[i] = draw();
    return lz.array(values, { shape, dtype });
  }

  /** Whole numbers up to 3 in size, whose sums are exact in any order. */
  wholes(shape, dtype = "float32") {
    const low = dtype === "bool" || dtype.startsWith("u") ? 0 : -3, high = dtype === "bool" ? 1 : 3;
    return this.array(shape, dtype, () => this.between(low, high));
  }

  /** Numbers in [-2, 2), whose sums show the order of their terms. */
  reals(shape, dtype = "float32") {
    return this.array(shape, dtype, () => 4 * this.fraction() - 2);
  }
}
