// The last rank makes mistakes. Every rank must get an error, and all must stay in step.

import assert from "node:assert/strict";
import * as lz from "../../mod.ts";
import { connect } from "../../mpi.ts";

const world = await connect(), { allReduce, allGather, broadcast, barrier } = world, isOdd = world.rank === 2;
const x = lz.ones([2, 3]), either = (usual, odd) => isOdd ? odd : usual;
let count = 0;

function refused(call, message) {
  assert.throws(call, (error) => (assert.match(`${error}`, message), true));
  assert.equal(allReduce(++count), 3 * count);
}

refused(
  () => allReduce({ w: [x, either(x, lz.ones([3, 2]))] }),
  /^ShapeError: allReduce: the ranks' shapes differ at \["w"\]\[1\]: \[2, 3\] on rank 0, but \[3, 2\] on rank 2$/,
);
refused(() => broadcast(either(x, lz.ones([4, 3]))), /^ShapeError: broadcast: the ranks' shapes differ: /);
refused(() => allGather(either(x, lz.ones([2, 4]))), /^ShapeError: .*\[any, 3\] on rank 0, but \[any, 4\]/);
refused(() => allGather(either(lz.ones([1]), lz.ones([]))), /^ShapeError/);
refused(() => allReduce(either(x, lz.f32.ones([2, 3]))), /^DTypeError: .*float64 on rank 0, but float32 on rank 2/);
refused(() => allReduce(either({ a: x }, { b: x })), /trees differ: { "a" } on rank 0, but { "b" } on rank 2/);
refused(() => allReduce(either([x], [x, x])), /a list of 1 on rank 0, but a list of 2/);
refused(() => allReduce([either(1, lz.array(1))]), /at \[0\]: a number on rank 0, but an array/);
refused(() => broadcast({ name: either("a", "b") }), /"a" on rank 0, but "b"/);
refused(() => either(allReduce, allGather)(x), /rank 0 called allReduce with op "sum", but rank 2 called allGather/);
refused(() => either(barrier, broadcast)(x), /rank 0 called barrier, but rank 2 called broadcast/);
refused(() => allReduce(x, { op: either("min", "max") }), /op "min", but rank 2 called allReduce with op "max"/);
refused(() => broadcast(x, { root: world.rank }), /root 0, but rank 1 called broadcast with root 1/);

// What goes wrong on one rank alone.
const alone = (call, message) =>
  refused(either(() => allReduce(x), call), new RegExp(`^${either(".*rank 2 failed with ", "")}${message}`));
alone(() => allReduce(lz.take(x, lz.array(Int32Array.of(0, 9)), { axis: 0 })), "IndexError");
alone(() => allReduce(x, { op: "product" }), "LazuliError: allReduce: op must be one of");
alone(() => allGather(x, { axis: 1 }), 'LazuliError: allGather: unknown option "axis"');
alone(() => broadcast(x, { root: 3 }), "LazuliError: broadcast: root is 3, but the last rank is 2");
alone(() => broadcast(), "LazuliError: broadcast: needs a tree");
alone(() => allReduce(lz.sparse.fromDense(x)), "LazuliError: allReduce: takes no sparse matrix: use sparse.toDense");
alone(() => allReduce(new Float32Array(2)), "LazuliError: allReduce: .*Float32Array");
alone(() => allReduce([1n]), "LazuliError: allReduce: cannot send 1n");
alone(() => allReduce(lz.greater(x, 0)), "DTypeError: allReduce: .*bool cannot hold a sum");
alone(() => allReduce(lz.arange(3), { op: "mean" }), "DTypeError: allReduce: .*int32 cannot hold a mean");
const throwsBareObject = () => {
  throw Object.create(null);
};
assert.throws(() => allReduce(either(x, lz.map(x, throwsBareObject))), (error) => isOdd || /rank 2 failed/.test(error));
refused(() => allGather(lz.zeros([2 ** 30, 0])), /^ShapeError: allGather: .*past the limit/);

// Even on a captured array, which a compiled function would send only once.
for (
  const body of [(w) => lz.sum(allReduce(w)), (w) => lz.sum(lz.add(w, allReduce(x))), (w) => (barrier(), lz.sum(w))]
) {
  const loop = (f) => (w) => lz.iterate((w) => lz.add(w, f(w)), w, 2);
  for (const transform of [lz.compile, lz.grad, lz.vmap, loop, (f) => (w) => lz.jvp(f, w, w)]) {
    refused(() => transform(body)(x), /cannot run inside compile, grad/);
  }
}
console.log(`${count} refused`);
