// Functions of one element, and of two or three.

import { like, mask } from "../operands.js";
import { ALL_NUMBERS, dtypes, FLOATS, LAYOUTS, layouts, NUMBERS, SHAPES } from "../variants.js";
import { each } from "./table.js";

const drawn = (...draws) => (cell) => draws.map((draw) => like(cell, draw));
const BITS = { dtype: "int32", medium: dtypes("int64", "uint8") };

export const unary = {
  ...each("negative sign square", { medium: NUMBERS }),
  ...each("reciprocal expm1 sin cos tan atan sinh cosh tanh asinh erf floor ceil round trunc", { medium: FLOATS }),
  ...each("isnan isinf isfinite signbit nn.relu nn.sigmoid nn.softplus nn.silu", { medium: FLOATS }),
  ...each("sqrt log log1p log2 log10 asin acos atanh", { operands: drawn("small"), medium: FLOATS }),
  rsqrt: {
    operands: drawn("small"),
    medium: FLOATS,
    numpy: ({ np, t }, x) => np.reciprocal(t(np.sqrt(x))),
    jax: ({ np }, x) => np.reciprocal(np.sqrt(x)),
  },
  acosh: { operands: drawn("aboveOne"), medium: FLOATS },
  abs: { large: { ...NUMBERS, ...dtypes("int64"), ...LAYOUTS } },
  exp: { medium: LAYOUTS, large: FLOATS },
  "nn.gelu": { medium: FLOATS, jax: ({ f }, x) => f(x, { approximate: false }) },
  logicalNot: { operands: drawn("half"), dtype: "bool" },
  bitwiseInvert: BITS,
  clip: { medium: NUMBERS, lazuli: ({ f }, x) => f(x, { min: -1, max: 2 }), rivals: ({ f }, x) => f(x, -1, 2) },
  astype: {
    operands: drawn("aboveOne"),
    medium: { "to-bool": { to: "bool" }, "to-uint8": { to: "uint8" }, "to-int64": { to: "int64" } },
    large: { "to-float64": { to: "float64" }, int32: { dtype: "int32", to: "float32" }, ...FLOATS },
    lazuli: ({ f, to = "int32" }, x) => f(x, to),
    rivals: ({ f, to = "int32" }, x) => f(x, to),
    numpy: ({ to = "int32" }, x) => x.astype(to),
  },
  // The rivals' users would map the typed array.
  map: { medium: FLOATS, lazuli: ({ f }, x) => f(x, Math.cbrt), rivals: null, numpy: (_, x) => x.data.map(Math.cbrt) },
};

const PAIR = { operands: drawn("signed", "signed"), medium: NUMBERS };
const BROADCASTS = { ...layouts("column"), scalar: { layout: "scalar" } };
const TALL_BROADCASTS = {
  "tall-broadcast": { ...SHAPES.tall, layout: "broadcast" },
  "tall-column": { ...SHAPES.tall, layout: "column" },
};

export const binary = {
  add: { ...PAIR, large: { ...ALL_NUMBERS, ...LAYOUTS, ...BROADCASTS, ...SHAPES, ...TALL_BROADCASTS } },
  ...each("subtract maximum minimum equal notEqual lessEqual greater greaterEqual", PAIR),
  ...each("multiply less", { ...PAIR, medium: { ...ALL_NUMBERS, ...LAYOUTS, ...BROADCASTS } }),
  ...each("floorDivide remainder", { ...PAIR, medium: { ...ALL_NUMBERS, scalar: BROADCASTS.scalar } }),
  ...each("divide atan2 hypot logaddexp copysign isclose", { ...PAIR, medium: FLOATS }),
  pow: { operands: drawn("small", "small"), medium: { ...NUMBERS, scalar: BROADCASTS.scalar } },
  ...each("logicalAnd logicalOr logicalXor", { operands: drawn("half", "half"), dtype: "bool" }),
  ...each("bitwiseAnd bitwiseOr bitwiseXor", { ...PAIR, ...BITS }),
  ...each("bitwiseLeftShift bitwiseRightShift", { operands: drawn("signed", "small"), ...BITS }),
  where: { operands: (cell) => [mask(cell.shape), like(cell), like(cell)], large: NUMBERS },
  // Operands that are close, so that no library can stop early.
  allclose: { operands: drawn("none", "none"), medium: FLOATS, forms: ["piped"], isEager: true },
  expr: {
    ...PAIR,
    forms: ["compiled"],
    lazuli: ({ f }, a, b) => f`${a} * ${b} + 1`,
    numpy: ({ t }, a, b) => t(a.multiply(b)).add(1),
    ...each("jax tfjs", (_, a, b) => a.mul(b).add(1)),
  },
  zipWith: {
    ...PAIR,
    lazuli: ({ f }, a, b) => f(a, b, Math.max),
    numpy: (_, { data: a }, { data: b }) => a.map((value, i) => Math.max(value, b[i])),
  },
};
