// Random programs, run on sparse inputs and on their dense twins.

import * as lz from "../../mod.ts";
import { Dice, isFloat, range } from "./dice.js";
import { FAMILIES } from "./operations.js";

/** How likely an entry is, given its row's place in [0, 1). */
const DENSITIES = [
  () => 0,
  () => 0.03,
  () => 0.3,
  () => 0.3,
  () => 0.6,
  () => 1,
  (at) => at % 0.25 < 0.05 ? 0.9 : 0.02,
];

/** `x` with only some entries kept: as a `sparse` array built in some way, as its `dense` twin, and as a `mask`. */
export function thinned(x, dice) {
  const { shape, dtype } = x, all = x.toTypedArray(), width = shape.at(-1), density = dice.pick(DENSITIES);
  const format = dice.pick(["Coo", "Csr", "Csc"]), isTidy = dice.chance(0.3), zero = dtype === "int64" ? 0n : 0;
  const kept = all.map(() => zero), mask = new Uint8Array(all.length);
  let entries = [];
  all.forEach((value, place) => {
    const row = Math.floor(place / width), entry = { row, column: place % width, value };
    if (!dice.chance(density(row * width / all.length))) return;
    if (dice.chance(0.05)) entry.value = zero;
    kept[place] = entry.value;
    mask[place] = 1;
    if (isTidy || dice.chance(0.9)) entries.push(entry);
    else if (Number.isInteger(entry.value) && entry.value > 1 && entry.value < 9) {
      entries.push({ ...entry, value: 1 }, { ...entry, value: entry.value - 1 });
    } else entries.push({ ...entry, value: zero }, entry);
  });
  if (!isTidy) entries = dice.shuffled(entries);
  const [line, index] = format === "Csc" && x.ndim === 2 ? ["column", "row"] : ["row", "column"];
  if (format !== "Coo") entries.sort((a, b) => a[line] - b[line]);
  const field = (name) => entries.map((entry) => entry[name]);
  const indptr = new Int32Array((x.ndim === 1 ? 1 : shape[line === "row" ? 0 : 1]) + 1);
  for (const entry of entries) indptr[entry[line] + 1]++;
  for (let i = 1; i < indptr.length; i++) indptr[i] += indptr[i - 1];
  const places = format !== "Coo"
    ? { indptr, indices: field(index) }
    : { columns: field("column"), ...x.ndim === 2 && { rows: field("row") } };
  return {
    sparse: lz.sparse[`from${format}`]({ shape, ...places, values: all.constructor.from(field("value")), dtype }),
    dense: lz.array(kept, { shape, dtype }),
    mask,
  };
}

/** The twins of a program's input number `i`. Some, and all that are no matrix or vector, stay dense. */
export function twinsOf(x, seed, i) {
  const dice = new Dice(seed + 7919 * i), isThinned = (x.ndim === 1 || x.ndim === 2) && (i === 0 || dice.chance(0.6));
  return isThinned ? thinned(x, dice) : { sparse: x, dense: x };
}

const onFloats = (f) => (x) => x instanceof lz.NDArray && isFloat(x.dtype) ? f(x) : x;
const finite = onFloats((x) => lz.where(lz.less(lz.abs(x), 1e30), x, 2));
const unsigned = onFloats((x) => lz.add(x, 0));

function guarded(names, guard) {
  return Object.fromEntries(names.split(" ").map((name) => [name, (...args) => lz[name](...args.map(guard))]));
}

/** The library, but that no product meets Infinity or NaN and nothing sees the sign of a zero. There, twins may differ. */
export const library = {
  ...lz,
  ...guarded("multiply outer", finite),
  ...guarded("reciprocal divide floorDivide pow signbit copysign atan2", unsigned),
};

const real = (x, s) => s.lz.astype(s.summable(x), "float64");
const lengthOf = (x, axis) => x.shape.at(axis) ?? 1;

/** A well-conditioned symmetric matrix that is sparse if `x` is. */
function definite(x, s) {
  const n = lengthOf(x, -1), a = real(x, s);
  s.afford(n > 40 ? Infinity : n);
  const ridge = s.lz.multiply(s.lz.eye(n), 1 + x.size);
  return s.lz.add(s.lz.matmul(s.lz.matrixTranspose(a), a), x.format === "dense" ? ridge : lz.sparse.fromDense(ridge));
}

function einsum(x, s) {
  const lengths = { i: lengthOf(x, 0), j: lengthOf(x, -1), k: s.length(), l: s.length() };
  const terms = range(s.between(0, 2)).map(() => s.shuffled([..."ijkl"]).slice(0, s.between(1, 2)));
  const own = x.ndim === 1 ? "i" : x.shape[0] === x.shape[1] && s.chance(0.1) ? "ii" : "ij";
  const labels = [...new Set([...own, ...terms.flat()])];
  s.afford(labels.reduce((size, label) => size * lengths[label], 1) / 4);
  const others = terms.map((term) => [term.join(""), s.shaped(term.map((label) => lengths[label]))]);
  const all = s.shuffled([[own, x], ...others]), kept = s.shuffled(labels).slice(0, s.between(0, 3)).join("");
  return s.lz.einsum(`${all.map(([term]) => term)}->${kept}`, ...all.map(([, operand]) => s.summable(operand)));
}

function images(x, s) {
  return s.lz.reshape(real(x, s), [1, lengthOf(x, 0), -1, 1]);
}

/** Every operation, with more weight on what sparse arrays have rules for. */
export const SPARSE_FAMILIES = {
  ...FAMILIES,
  masked: {
    weight: 6,
    operations: {
      sample: (x, s) => s.lz.multiply(...s.shuffled([x, s.fresh(x.shape)])),
      merge: (x, s) => s.lz.add(x, s.fresh(x.shape)),
      lowRank(x, s, rank = s.length()) {
        const [u, v] = [0, -1].map((axis) => s.summable(s.fresh([lengthOf(x, axis), rank])));
        return s.lz.multiply(x, s.lz.subtract(s.lz.matmul(u, s.lz.transpose(v)), s.partner(x.shape)));
      },
      line: (x, s) => s.lz.subtract(x, s.lz.max(x, { axis: s.axis(x), keepdims: true })),
      padZeros: (x, s) => s.lz.pad(x, x.shape.map(() => [s.between(0, 3), s.between(0, 3)])),
      takeLines: (x, s, axis = s.axis(x)) => s.lz.take(x, s.indices([s.length()], x.shape[axis]), { axis }),
      toDense: (x, s) => s.lz.sparse.toDense(x),
    },
  },
  einsum: {
    weight: 3,
    operations: {
      einsum,
      tensordot: (x, s) => s.lz.tensordot(s.summable(x), s.summable(s.shaped(x.shape)), { axes: x.ndim }),
    },
  },
  ordered: {
    weight: 1,
    operations: {
      sort: (x, s) => s.lz.sort(x, { axis: s.axis(x) }),
      argsort: (x, s) => s.lz.argsort(x, { axis: s.axis(x), descending: s.chance() }),
      topK: (x, s) => s.lz.topK(x, 1, { axis: s.axis(x) }).values,
      searchsorted: (x, s) => s.lz.searchsorted(s.lz.arange(-2, 3), x),
      median: (x, s) => s.lz.median(s.summable(x), { axis: s.axis(x) }),
      cumulativeSum: (x, s) => s.lz.cumulativeSum(s.summable(x), { axis: s.axis(x) }),
      cumulativeProd: (x, s) => s.lz.cumulativeProd(s.lz.sign(s.summable(x)), { axis: s.axis(x) }),
      diff: (x, s) => s.lz.diff(x, { axis: s.axis(x) }),
    },
  },
  layers: {
    weight: 1,
    rounds: true,
    operations: {
      layerNorm: (x, s) => s.lz.nn.layerNorm(real(x, s)),
      crossEntropy: (x, s) => s.lz.nn.crossEntropy(real(x, s), s.indices(x.shape.slice(0, -1), lengthOf(x, -1))),
      meanSquaredError: (x, s) => s.lz.nn.meanSquaredError(real(x, s), real(s.shaped(x.shape), s)),
      conv2d: (x, s) => s.lz.nn.conv2d(images(x, s), real(s.fresh([2, 2, 1, 2]), s), { padding: "same" }),
      maxPool2d: (x, s) => s.lz.nn.maxPool2d(images(x, s), 2),
      avgPool2d: (x, s) => s.lz.nn.avgPool2d(images(x, s), 2),
    },
  },
  factors: {
    weight: 1,
    rounds: true,
    operations: {
      norm: (x, s) => s.lz.linalg.norm(real(x, s), { ord: s.pick([1, 2, Infinity]), axis: s.axis(x) }),
      trace: (x, s) => s.lz.linalg.trace(real(x, s)),
      cholesky: (x, s) => s.lz.linalg.cholesky(definite(x, s)),
      inv: (x, s) => s.lz.linalg.inv(definite(x, s)),
      slogdet: (x, s) => s.lz.linalg.slogdet(definite(x, s)).logabsdet,
      solve: (x, s) => s.lz.linalg.solve(definite(x, s), real(s.shaped([lengthOf(x, -1)]), s)),
    },
  },
  mapped: {
    weight: 2,
    operations: {
      vmapRows(x, s) {
        const by = s.summable(s.partner(x.shape.slice(1)));
        return s.lz.vmap((row) => s.lz.sum(s.lz.multiply(row, by)))(s.summable(x));
      },
      vmapOver(x, s) {
        const a = s.summable(x), batch = s.summable(s.fresh([s.between(1, 5), lengthOf(x, -1)]));
        const f = s.pick([(v) => s.lz.matmul(a, v), (v) => s.lz.multiply(a, v), (v) => s.lz.max(s.lz.add(a, v))]);
        return s.lz.vmap(f)(batch);
      },
    },
  },
};

/** Operations that read their operand's values, and so cannot be traced, or that have no derivative. */
export const UNTRACED_FAMILIES = {
  filters: {
    weight: 1,
    operations: {
      unique: (x, s) => s.lz.unique(x).counts,
      nonzero: (x, s) => [s.lz.nonzero(x)].flat().at(-1),
      compress: (x, s) => s.lz.compress(x, s.fresh([lengthOf(x, 0)], "bool"), { axis: 0 }),
    },
  },
  spectra: {
    weight: 1,
    rounds: true,
    operations: {
      eigh: (x, s) => s.lz.linalg.eigh(definite(x, s)).values,
      svd: (x, s) => s.lz.linalg.svd(definite(x, s)).s,
      qr: (x, s) => s.lz.abs(s.lz.linalg.qr(definite(x, s)).r),
      lstsq: (x, s) => s.lz.linalg.lstsq(definite(x, s), real(s.shaped([lengthOf(x, -1)]), s)),
      normalEquation: (x, s) => s.lz.linalg.normalEquation(real(x, s), real(s.shaped(x.shape.slice(0, -1)), s)).ata,
    },
  },
};
