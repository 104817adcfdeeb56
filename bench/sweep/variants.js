// The factors that the sweep varies, one at a time. The base case is a contiguous float32 matrix, called directly.

export const SIZES = { medium: 1e4, small: 10, large: 1e7 };

export const MATRIX = { small: [2, 5], medium: [100, 100], large: [2500, 4000] };
const PRIME = { medium: [97, 103], large: [3163, 3167] }, CUBE = { medium: [20, 25, 20], large: [200, 250, 200] };
const bySize = (shapeOf) => Object.fromEntries(Object.entries(SIZES).map(([size, n]) => [size, shapeOf(n)]));
const TALL = bySize((n) => [Math.floor(n / 3), 3]), WIDE = bySize((n) => [3, Math.floor(n / 3)]);
export const VECTOR = bySize((n) => [n]);

export const dtypes = (...names) => Object.fromEntries(names.map((dtype) => [dtype, { dtype }]));
export const layouts = (...names) => Object.fromEntries(names.map((layout) => [layout, { layout }]));

export const FLOATS = dtypes("float64"), NUMBERS = dtypes("float64", "int32");
export const ALL_NUMBERS = dtypes("float64", "int32", "int64", "uint8");
export const LAYOUTS = layouts("transposed", "sliced", "strided", "broadcast");
export const SHAPES = { prime: { shapes: PRIME }, tall: { shapes: TALL }, wide: { shapes: WIDE } };

export const AXES = {
  "first-axis": { shapes: CUBE, axis: 0 },
  "middle-axis": { shapes: CUBE, axis: 1 },
  "last-axis": { shapes: CUBE, axis: 2 },
};

/** Down the columns and along the rows of each awkward shape. */
export const AWKWARD_AXES = Object.fromEntries(
  Object.entries(SHAPES).flatMap(([name, { shapes }]) =>
    [0, 1].map((axis) => [`${name}-axis${axis}`, { shapes, axis }])
  ),
);

/** The shape that is stored so that a layout's view of it has the given shape. */
export const STORED = {
  transposed: (shape) => shape.toReversed(),
  sliced: ([rows, columns]) => [rows + 2, columns + 2],
  strided: ([rows, columns]) => [rows, 2 * columns],
  broadcast: ([, columns]) => [columns],
  column: ([rows]) => [rows, 1],
};
