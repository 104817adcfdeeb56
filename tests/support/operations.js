// How a random program calls each public operation. An entry takes an array and the `Step` that offers it choices.

import { DTYPES, range, sizeOf } from "./dice.js";

const UNARY = `abs negative sign square sqrt reciprocal exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh
  cosh tanh asinh acosh atanh erf floor ceil round trunc isnan isinf isfinite signbit logicalNot bitwiseInvert`;
const BINARY = `divide floorDivide remainder pow minimum atan2 hypot logaddexp copysign equal notEqual less lessEqual
  greater greaterEqual logicalAnd logicalOr logicalXor bitwiseAnd bitwiseOr bitwiseXor bitwiseLeftShift
  bitwiseRightShift isclose`;

function each(names, make) {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, make(name)]));
}

const binary = (name) => (x, s) => s.lz[name](...s.shuffled([x, s.chance(0.2) ? s.between(0, 3) : s.partner(x.shape)]));
const over = (x, s) => ({ axis: s.chance(0.2) ? undefined : s.axes(x), keepdims: s.chance() });
const replaced = (shape, axis, ...lengths) => shape.toSpliced(axis, 1, ...lengths);

function specs(x, s) {
  return x.shape.map((length) => {
    if (length === 0 || s.chance(0.4)) return null;
    if (s.chance(0.15)) return s.between(-length, length - 1);
    const step = s.pick([1, 1, 1, 2, 3, -1, -2]), margin = () => s.between(0, Math.ceil(length / 3));
    return step > 0 ? [margin(), length - margin(), step] : [length - margin(), margin() || null, step];
  });
}

function otherShape(x, s) {
  const shape = s.chance(0.3) ? s.shuffled(x.shape) : [...x.shape], axis = s.between(0, Math.max(0, x.ndim - 2));
  if (x.ndim > 1 && s.chance()) return shape.toSpliced(axis, 2, shape[axis] * shape[axis + 1]);
  const factor = s.shuffled([2, 3, 4, 5, 7, 11, 16]).find((factor) => shape[axis] % factor === 0);
  return factor ? replaced(shape, axis, ...s.shuffled([factor, shape[axis] / factor])) : shape;
}

/**
 * The families, each with its `weight` among them. Besides:
 * - `moves`: it only rearranges its first operand, so whole numbers stay whole.
 * - `rounds`: its bits depend on the order of a sum, even for whole numbers.
 */
export const FAMILIES = {
  unary: { weight: 3, operations: each(UNARY, (name) => (x, s) => s.lz[name](x)) },
  arithmetic: { weight: 4, operations: each("add subtract multiply maximum", binary) },
  binary: { weight: 2, operations: each(BINARY, binary) },
  elementwise: {
    weight: 2,
    operations: {
      ...each("relu sigmoid softplus gelu silu", (name) => (x, s) => s.lz.nn[name](x)),
      astype: (x, s) => s.lz.astype(x, s.pick(DTYPES)),
      where: (x, s) => s.lz.where(...s.shuffled([x, s.partner(x.shape), s.partner(x.shape)])),
      clip: (x, s) => s.lz.clip(x, { min: s.partner(x.shape), max: 2 }),
      map: (x, s) => s.lz.map(s.lz.astype(x, "float64"), (value) => value * 2 + 1, { dtype: x.dtype }),
      zipWith: (x, s) => s.lz.zipWith(s.lz.astype(x, "float32"), s.fresh(x.shape, "uint8"), (a, b) => a - b),
      oneHot: (x, s) => s.lz.nn.oneHot(s.indices(x.shape, 5), 5, { dtype: x.dtype }),
    },
  },
  create: {
    weight: 1,
    operations: {
      ...each("zeros ones", (name) => (x, s) => s.lz[name](x.shape, { dtype: x.dtype })),
      ...each("zerosLike onesLike", (name) => (x, s) => s.lz[name](x)),
      ...each("uniform normal bernoulli", (name) => (x, s) => s.lz.random[name](s.key(), x.shape)),
      full: (x, s) => s.lz.full(x.shape, 1.5),
      fullLike: (x, s) => s.lz.fullLike(x, 1),
      arange: (x, s) => s.lz.reshape(s.lz.arange(x.size), x.shape),
      linspace: (_, s) => s.lz.linspace(-1, 2, s.length()),
      eye: (x, s) => s.lz.eye(s.length(), { columns: s.length(), k: s.between(-2, 2), dtype: x.dtype }),
      integers: (x, s) => s.lz.random.integers(s.key(), x.shape, { min: -5, max: 5 }),
      permutation: (_, s) => s.lz.random.permutation(s.key(), s.length()),
    },
  },
  reduce: {
    weight: 4,
    operations: {
      ...each("min max all any countNonzero", (name) => (x, s) => s.lz[name](x, over(x, s))),
      ...each("argmin argmax", (name) => (x, s) => s.lz[name](x, { axis: s.chance(0.8) ? s.axis(x) : undefined })),
      ...each("sum mean", (name) => (x, s) => s.lz[name](s.summable(x), over(x, s))),
      prod: (x, s) => s.lz.prod(s.lz.sign(s.summable(x)), over(x, s)),
    },
  },
  rows: {
    weight: 2,
    operations: {
      /** Reads a costly row several times, as a softmax does. */
      normalize(x, s) {
        const row = s.summable(s.lz.exp(x)), options = { axis: s.chance(0.7) ? -1 : s.axis(x), keepdims: true };
        return s.lz.subtract(row, s.lz[s.pick(["sum", "max", "mean"])](row, options));
      },
    },
  },
  statistics: {
    weight: 1,
    rounds: true,
    operations: {
      ...each("variance std logsumexp", (name) => (x, s) => s.lz[name](s.summable(x), over(x, s))),
      ...each("softmax logSoftmax", (name) => (x, s) => s.lz.nn[name](s.summable(x), { axis: s.axis(x) })),
    },
  },
  views: {
    weight: 5,
    moves: true,
    operations: {
      reshape: (x, s) => s.lz.reshape(x, otherShape(x, s)),
      transpose: (x, s) => s.lz.transpose(x, { axes: s.shuffled(range(x.ndim)) }),
      matrixTranspose: (x, s) => s.lz.matrixTranspose(x),
      moveaxis: (x, s) => s.lz.moveaxis(x, s.axis(x), s.axis(x)),
      expandDims: (x, s) => s.lz.expandDims(x, { axis: s.between(0, x.ndim) }),
      squeeze: (x, s) => s.lz.squeeze(x),
      broadcastTo: (x, s) => s.lz.broadcastTo(x, [s.length(), ...x.shape].map((n) => n === 1 ? s.length() : n)),
      flip: (x, s) => s.lz.flip(x, { axis: s.axes(x) }),
      diagonal: (x, s) => s.lz.diagonal(x, { offset: s.between(-2, 2) }),
      slice: (x, s) => s.lz.slice(x, specs(x, s)),
      unstack: (x, s) => s.pick(s.lz.unstack(s.lz.slice(x, x.ndim > 0 ? [[0, 3]] : []))),
      tile: (x, s) => s.lz.tile(x, x.shape.map(() => s.between(1, 3))),
      repeat: (x, s) => s.lz.repeat(x, s.between(1, 3), { axis: s.axis(x) }),
    },
  },
  edges: {
    weight: 3,
    moves: true,
    operations: {
      ...each("tril triu", (name) => (x, s) => s.lz[name](x, { k: s.between(-2, 2) })),
      pad: (x, s) => s.lz.pad(x, x.shape.map(() => [s.pick([0, 1, 19]), s.pick([0, 2, 7])]), { value: 1 }),
      continue: (x, s) =>
        s.lz.pad(x, x.shape.map((n) => n > 0 ? [s.pick([0, 1, 5]), s.pick([0, 2])] : 0), {
          mode: s.pick(["edge", "reflect", "symmetric", "wrap"]),
        }),
      roll: (x, s) => s.lz.roll(x, s.between(-20, 20), { axis: s.chance(0.8) ? s.axis(x) : undefined }),
      take: (x, s, axis = s.axis(x)) => s.lz.take(x, s.indices(s.shape(s.between(0, 2)), x.shape[axis]), { axis }),
      takeAlongAxis: (x, s, axis = s.axis(x)) =>
        s.lz.takeAlongAxis(x, s.indices(replaced(x.shape, axis, s.length()), x.shape[axis]), { axis }),
    },
  },
  assemble: {
    weight: 3,
    operations: {
      concat(x, s, axis = s.axis(x)) {
        const others = range(s.pick([1, 1, 2, 5])).map(() => s.shaped(replaced(x.shape, axis, s.length())));
        return s.lz.concat(s.shuffled([x, ...others]), { axis });
      },
      stack: (x, s) => s.lz.stack([x, s.shaped(x.shape)], { axis: s.between(0, x.ndim) }),
      setSlice: (x, s, at = specs(x, s)) => s.lz.setSlice(x, at, s.lz.astype(s.partner(s.sliced(x, at)), x.dtype)),
    },
  },
  scatter: {
    weight: 1,
    operations: {
      scatterAdd(x, s, axis = s.axis(x)) {
        const shape = s.shape(1), values = s.lz.astype(s.partner(replaced(x.shape, axis, ...shape)), x.dtype);
        return s.lz.scatterAdd(s.summable(x), s.indices(shape, x.shape[axis]), s.summable(values), { axis });
      },
      accumarray: (x, s, size = s.length()) => s.lz.accumarray(s.indices(x.shape, size), s.summable(x), { size }),
    },
  },
  contract: {
    weight: 4,
    operations: {
      matmul(x, s) {
        const columns = s.chance(0.75) ? [s.length()] : [], batch = s.chance() ? x.shape.slice(0, -2) : [];
        s.afford(x.size * sizeOf(columns) / 128);
        const other = s.shaped([...columns.length ? batch : [], x.shape.at(-1) ?? 1, ...columns], x.dtype);
        return s.lz.matmul(s.summable(x), s.summable(other));
      },
      gram(x, s) {
        const a = s.summable(x), [left, right] = s.shuffled([a, s.lz.matrixTranspose(a)]);
        s.afford(left.size * right.shape.at(-1) / 128);
        return s.lz.matmul(left, right);
      },
      vecdot: (x, s) => s.lz.vecdot(s.summable(x), s.summable(s.shaped(x.shape)), { axis: s.axis(x) }),
      outer: (x, s) => s.lz.outer(x, s.shaped(s.shape(1))),
    },
  },
};
