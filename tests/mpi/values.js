// Each rank checks the collectives against what one process computes from every rank's arrays.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import * as lz from "../../mod.ts";
import { connect } from "../../mpi.ts";

const world = await connect(), { rank, size } = world, last = size - 1;
const ofAll = (make) => Array.from({ length: size }, (_, rank) => make(rank));
const DTYPES = ["bool", "uint8", "int32", "uint32", "int64", "float32", "float64"], digest = createHash("sha1");
const bytesOf = (x) => new Uint8Array(x.toTypedArray().buffer);

function same(actual, expected) {
  lz.treeMap(
    (a, b) => {
      assert.deepEqual([a.dtype, a.shape], [b.dtype, b.shape]);
      const ours = bytesOf(a);
      if (Buffer.compare(ours, bytesOf(b)) !== 0) assert.deepEqual(a.toArray(), b.toArray());
      digest.update(ours);
    },
    actual,
    expected,
  );
}

const MIXED = Int32Array.from({ length: 300_000 }, (_, i) => Math.imul(i * 7919 ^ i >> 3, 0x9e3779b1));

/** Integers use all their bits. Floats are whole, so that their sums are exact in any order. */
function sample(rank, dtype, shape) {
  const words = lz.array(MIXED.subarray(101 * rank, 101 * rank + shape[0] * shape[1]), { shape });
  if (dtype === "bool") return lz.greater(words, 0);
  if (dtype === "int64") return lz.multiply(lz.astype(words, dtype), 2 ** 32 + 1);
  return lz.astype(dtype.startsWith("float") ? lz.bitwiseRightShift(words, 20) : words, dtype);
}

// For each dtype two small leaves and an empty one. Of the large ones, the last takes two pieces.
const LARGE = { uint8: 33_000, uint32: 8200, float64: 66_000 };
const treeOf = (dtypes, scale = () => 1) => (rank) =>
  dtypes.map((dtype) => [3, 0, LARGE[dtype] ?? 3].map((rows) => sample(rank, dtype, [rows * scale(rank), 2])));
const folded = (f, make) => ofAll(make).reduce((a, b) => lz.treeMap((x, y) => f(x, y), a, b));

for (
  const [op, f, dtypes] of [["sum", lz.add, DTYPES.slice(1)], ["min", lz.minimum, DTYPES], ["max", lz.maximum, DTYPES]]
) {
  same(world.allReduce(treeOf(dtypes)(rank), { op }), folded(f, treeOf(dtypes)));
}
same(world.allReduce(lz.f32.array(rank), { op: "mean" }), lz.f32.array(last / 2));
same(world.broadcast(treeOf(DTYPES)(rank), { root: last }), treeOf(DTYPES)(last));
const uneven = treeOf(DTYPES, (rank) => [1, 0, 2, 1][rank]);
same(world.allGather(uneven(rank)), lz.treeMap((...shares) => lz.concat(shares), ...ofAll(uneven)));
same(world.allGather(lz.array(rank)), lz.arange(size, { dtype: "float64" }));
same(world.allReduce(rank ? lz.array([1, 0, 0]) : lz.sparse.fromDense(lz.array([1, 0, 2]))), lz.array([size, 0, 2]));
const filled = (rank) => lz.add(lz.sparse.fromDense(lz.array([[0, rank], [2, 0]])), 1);
same(world.allGather(filled(rank)), lz.concat(ofAll(filled)));

// Views, and more small leaves than one message takes.
const many = (rank) => Array.from({ length: 20 }, (_, i) => lz.matrixTranspose(sample(rank + i, "float64", [80, 100])));
same(world.allReduce(many(rank)), folded(lz.add, many));

// NaN wins, and of two zeros the signed order decides, whichever rank has them.
for (const odd of new Set([0, last])) {
  const x = lz.array(rank === odd ? [NaN, -0, 0, -Infinity] : [1, 0, -0, Infinity]);
  same(world.allReduce(x, { op: "min" }), lz.array([NaN, -0, size > 1 ? -0 : 0, -Infinity]));
  same(world.allReduce(x, { op: "max" }), lz.array(size > 1 ? [NaN, 0, 0, Infinity] : [NaN, -0, 0, -Infinity]));
}

// Sums that round, and NaNs of either sign, have the same bits everywhere.
for (const length of [5, 30_000]) {
  const noise = lz.f32.random.normal(lz.random.key(rank), [length]);
  const sums = world.allReduce([noise, lz.copysign(lz.f32.full([length], NaN), noise)]);
  for (const sum of sums) digest.update(bytesOf(sum));
}

// JS values travel too, and the order of keys is each rank's own.
const entries = [["a", rank], ["b", [1, null, "name"]], ["c", 2 * rank]];
assert.deepEqual(
  world.allReduce(Object.fromEntries(rank % 2 ? entries.toReversed() : entries), { op: "max" }),
  { a: last, b: [1, null, "name"], c: 2 * last },
);
assert.deepEqual(world.allGather({ rank, isFirst: rank === 0 }), {
  rank: ofAll((i) => i),
  isFirst: ofAll((i) => i === 0),
});
assert.equal(world.broadcast(rank + 7), 7);

// A heap that evicts all it can: operands are replayed, and results are never sent again.
lz.configure({ heapBytes: 0 });
const lazy = (rank) => [1, 2, 3].map((i) => lz.evaluate(lz.add(lz.arange(50_000), i * rank)));
const sums = world.allReduce(lazy(rank));
same(sums, folded(lz.add, lazy));
lz.configure({ heapBytes: undefined });

// A trap is still an exception.
const module = "0061736d01000000010401600000030201000503010000070501016600000a0b010900410041003602000b";
const { f } =
  new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(module.match(/../g), (x) => +`0x${x}`))).exports;
assert.throws(f, WebAssembly.RuntimeError);

assert.equal(await connect(), world);
world.barrier();
world.close();
world.close();
assert.throws(() => world.barrier(), /barrier: the connection is closed/);
await assert.rejects(connect(), /connect: the connection is closed/);
console.log(`${rank} of ${size}: ${digest.digest("hex")}`);
