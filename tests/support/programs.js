// Random expression graphs. A program is plain data, which builds the same graph every time, and which shrinks.

import fc from "fast-check";
import * as lz from "../../mod.ts";
import { Dice, DTYPES, isFloat, range, sizeOf } from "./dice.js";
import { FAMILIES } from "./operations.js";

/** The lengths that axes have, and the most elements in an array. Only large ones reach every strategy. */
export const SMALL = { lengths: [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 16, 17, 19, 33], limit: 5000 };
export const LARGE = {
  lengths: [1, 2, 3, 5, 10, 17, 24, 33, 64, 67, 100, 131, 200, 259, 600, 1100, 40_003],
  limit: 2e5,
};

const EDGES = {
  bool: [0, 1],
  uint8: [0, 128, 255],
  int32: [-(2 ** 31), 2 ** 31 - 1, -1, 33],
  uint32: [2 ** 31, 2 ** 32 - 1, 33],
  int64: [-(2 ** 63), 2 ** 53, 2 ** 32, -1],
  float32: [NaN, Infinity, -Infinity, -0, 0, 1e-40, 3e38, 0.5, 1e10],
  float64: [NaN, Infinity, -Infinity, -0, 0, 1e-310, 1e308, 2.5, -1e10],
};

/** An arbitrary of programs over these `families` of operations, whose stored inputs have these `dtypes`. */
export function programs(sizes, { families = FAMILIES, dtypes = [...DTYPES, "float32", "float32"], steps = 10 } = {}) {
  const seed = fc.noShrink(fc.noBias(fc.integer()));
  const names = Object.entries(families).map(([family, { weight, operations }]) => ({
    weight,
    arbitrary: fc.constantFrom(...Object.keys(operations).map((name) => [family, name])),
  }));
  const step = fc.tuple(fc.noShrink(fc.noBias(fc.oneof(...names))), seed).map(([name, seed]) => [...name, seed]);
  return fc.record({ seed, steps: fc.array(step, { minLength: 1, maxLength: steps, size: "max" }) })
    .map((program) => Object.defineProperty(program, "setup", { value: { ...sizes, families, dtypes } }));
}

/** The library, with `after(result, name, args)` called on what each function returns. */
export function intercepted(after, namespace = lz, prefix = "") {
  return Object.fromEntries(
    Object.entries(namespace).map(([name, member]) => [
      name,
      typeof member === "function"
        ? (...args) => after(member(...args), prefix + name, args)
        : intercepted(after, member, `${name}.`),
    ]),
  );
}

/** The library with no fusion between its operations. */
export const eager = intercepted((result) => result.size > LARGE.limit ? result : lz.evaluate(result));

/** The choices that one operation has: of numbers, and of further operands. */
class Step extends Dice {
  constructor(seed, graph) {
    super(seed);
    Object.assign(this, graph);
  }

  /** Gives up the step if it is too large. */
  afford(size) {
    if (size > this.limit) throw new lz.ShapeError("too large for a test");
  }

  length() {
    return this.pick(this.palette);
  }

  shape(rank) {
    const shape = range(rank).map(() => this.length());
    while (sizeOf(shape) > this.limit) shape[this.between(0, rank - 1)] = this.between(2, 5);
    return shape;
  }

  axis(x) {
    return this.between(0, Math.max(0, x.ndim - 1));
  }

  axes(x) {
    return this.shuffled(range(x.ndim)).slice(0, this.pick([1, 1, 2]));
  }

  key() {
    return this.lz.random.key(this.between(0, 1000));
  }

  sliced(x, specs) {
    return lz.slice(lz.zeros(x.shape), specs).shape;
  }

  /** A new input, which may lie transposed or backwards in memory. */
  fresh(shape, dtype = this.chance(0.7) ? this.dtype : this.pick(this.dtypes)) {
    this.afford(sizeOf(shape));
    const isWhole = this.chance(0.6), isTransposed = this.chance(0.25), edges = this.pick([0, 0, 0.1]);
    const stored = isTransposed ? shape.toReversed() : shape;
    const usual = () => isFloat(dtype) ? 6 * this.fraction() - 3 : this.between(0, dtype === "bool" ? 1 : 9);
    const data = isWhole
      ? this.wholes(stored, dtype)
      : this.array(stored, dtype, () => this.chance(edges) ? this.pick(EDGES[dtype]) : usual());
    let x = this.input(data);
    if (isTransposed) x = this.lz.transpose(x);
    if (this.chance(0.1)) x = this.lz.flip(x);
    if (isWhole) this.whole.add(x);
    return x;
  }

  /** An array of this shape, shared with other steps if there is one. */
  shaped(shape, dtype) {
    const known = this.pool.filter((x) => `${x.shape}` === `${shape}`);
    return known.length > 0 && this.chance(0.7) ? this.pick(known) : this.fresh(shape, dtype);
  }

  /** An array that broadcasts to this shape. */
  partner(shape) {
    const fits = (x) => x.shape.every((n, i) => x.ndim <= shape.length && (n === 1 || n === shape.at(i - x.ndim)));
    const known = this.pool.filter(fits);
    if (known.length > 0 && this.chance(0.6)) return this.pick(known);
    return this.fresh(shape.slice(this.pick([0, 0, 1])).map((length) => this.chance(0.25) ? 1 : length));
  }

  /** Valid indices into an axis of `length`, stored or computed. */
  indices(shape, length) {
    this.afford(length > 0 ? sizeOf(shape) : Infinity);
    if (this.chance(0.4)) return this.lz.remainder(this.lz.astype(this.shaped(shape), "int32"), length);
    return this.array(shape, this.pick(["int32", "int32", "int64"]), () => this.between(-length, length - 1));
  }

  /** Where sums must be exact: `x` as small whole numbers, with 3 for a NaN. */
  summable(x) {
    if (!this.exact || this.whole.has(x)) return x;
    const { lz } = this, small = lz.clip(x, { min: isFloat(x.dtype) ? -3 : 0, max: 3 });
    return isFloat(x.dtype) ? lz.where(lz.isnan(x), 3, lz.round(small)) : small;
  }
}

/**
 * A program's outputs, as `{ array, rounds }`. Steps that do not suit their operand are left out.
 * - `library` stands in for the public functions, and `input` sees, and may replace, every stored operand.
 * - With `exact`, only outputs that say `rounds` depend on the order of their sums.
 */
export function build({ seed, steps, setup }, { library = lz, input = (x) => x, exact = true } = {}) {
  const dice = new Dice(seed), pool = [], outputs = [], unused = new Set();
  const palette = range(3).map(() => dice.pick(setup.lengths)), dtype = dice.pick(setup.dtypes);
  const graph = { ...setup, lz: library, input, exact, palette, dtype, pool, whole: new Set() };
  const first = new Step(seed + 1, graph);
  pool.push(first.fresh(first.shape(dice.pick([1, 2, 2, 2, 2, 3, 3, 4]))));

  for (const [family, name, seed] of steps) {
    const { operations, moves, rounds } = setup.families[family], step = new Step(seed, graph);
    const x = step.chance(0.7) ? pool.at(-1) : step.pick(pool);
    let result;
    try {
      result = operations[name](x, step);
      step.afford(result && result.ndim <= 5 ? result.size : Infinity);
    } catch (error) {
      if (error instanceof lz.ShapeError || error instanceof lz.DTypeError) continue;
      throw error;
    }
    if (rounds && exact) {
      outputs.push({ array: result, rounds });
      continue;
    }
    if (moves && graph.whole.has(x)) graph.whole.add(result);
    pool.push(result);
    if (step.chance(0.85)) unused.delete(x);
    unused.add(result);
  }
  return [...outputs, ...[...unused].map((array) => ({ array, rounds: false }))];
}

/** The program as calls, for the message of a failure. */
export function listing(program, options) {
  const names = new Map(), lines = [];
  const nameOf = (x) => names.get(x) ?? names.set(x, `v${names.size}<${x.dtype} ${x.shape.join("x")}>`).get(x);
  const show = (value) => {
    if (value instanceof lz.NDArray) return nameOf(value);
    if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
    if (typeof value !== "object" || value === null) return `${value}`;
    return `{ ${Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`).join(", ")} }`;
  };
  const library = intercepted((result, name, args) => {
    const call = `${name}(${args.map(show).join(", ")})`;
    lines.push(`${show(result)} = ${call}`);
    return result;
  });
  const outputs = build(program, { ...options, library });
  return [...lines, `outputs: ${show(outputs.map(({ array }) => array))}`].join("\n");
}
