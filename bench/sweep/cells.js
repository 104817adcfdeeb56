// The table of operations, and the cells that it gives.
//
// An entry is named as in mod.ts, with an optional note after a slash. All its fields are optional:
//
//   operands(cell)       its operands (see operands.js), by default one like the cell
//   shapes, dtype, axis  the base case, where it is not that of variants.js. `shapes` has a shape for each size
//   medium, large        variants by name, each a change to the base case. Those in `large` run at both sizes
//   lazuli, numpy, jax,  `(context, ...operands) => result`, or null for a rival that lacks it. `rivals` stands for those
//   tfjs, rivals         not given, and the default is `f(...operands)`. The context has the cell's fields, the library's
//                        modules, and as `f` the library's function of that name
//   forms                Lazuli's other forms of the call, by default "piped" and "compiled"
//   isEager              jax-js must run it without `jit`
//   isView               no library needs to store its result
//   exact(data)          the base case's right result, where the rivals' float32 sums drift too far to confirm it
//   by, parts            results are compared after mapping `by` over their first `parts` arrays

import { contractions, factorisations } from "./operations/algebra.js";
import { arrangements, creators, indexing, readers } from "./operations/arrays.js";
import { binary, unary } from "./operations/elementwise.js";
import { networks, sparse, transformations } from "./operations/learning.js";
import { order, reductions } from "./operations/reductions.js";
import { MATRIX, SIZES } from "./variants.js";

export const FAMILIES = {
  creators,
  readers,
  unary,
  binary,
  reductions,
  order,
  arrangements,
  indexing,
  contractions,
  factorisations,
  networks,
  transformations,
  sparse,
};

export const OPERATIONS = Object.assign({}, ...Object.values(FAMILIES));

/** Public names that compute nothing of their own. `f32` has the same creators with another default. */
const UNTIMED =
  /Error$|^(NDArray|configure|dispose|evaluate|compile|explain|profile|treeMap|f32\..*|random\.key|sparse\.nnz)$/;

export const publicName = (name) => name.split("/")[0];

/** The public functions that the table lacks. */
export function forgotten(lz) {
  const listed = new Set(Object.keys(OPERATIONS).map(publicName));
  return Object.entries(lz).flatMap(([name, member]) =>
    typeof member === "function" ? name : Object.keys(member).map((key) => `${name}.${key}`)
  ).filter((name) => !listed.has(name) && !UNTIMED.test(name));
}

/** A cell's `id` names Lazuli's measurement, and its `key` the rivals', who have one form only. */
function cellsOf(family, name) {
  const { shapes = MATRIX, dtype = "float32", axis, medium, large, forms = ["piped", "compiled"] } = OPERATIONS[name];
  function cell(size, variant, changes) {
    const settings = { shapes, dtype, axis, ...changes }, shape = settings.shapes[size];
    const id = `${name} ${size} ${variant}`, key = changes?.form ? `${name} ${size} base` : id;
    return shape ? { ...settings, family, name, size, variant, shape, id, key } : [];
  }
  const varied = (size, variants = {}) => Object.entries(variants).flatMap((entry) => cell(size, ...entry));
  const formsAt = { small: forms, medium: forms.filter((form) => form !== "piped") };
  formsAt.large = large ? formsAt.medium : [];
  return [
    ...Object.keys(SIZES).flatMap((size) => [
      cell(size, "base"),
      ...formsAt[size].map((form) => cell(size, form, { form })),
    ]),
    shapes.medium ? { ...cell("medium", "base"), variant: "first-call" } : [],
    ...varied("medium", { ...medium, ...large }),
    ...varied("large", large),
  ].flat();
}

export const CELLS = Object.entries(FAMILIES).flatMap(([family, operations]) =>
  Object.keys(operations).flatMap((name) => cellsOf(family, name))
);
