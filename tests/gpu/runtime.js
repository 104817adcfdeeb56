// Placement, memory and failures.

import assert from "node:assert/strict";
import { conjugateGradientAsync, lbfgsAsync, requestGpu, toDevice, toHost } from "../../gpu.ts";
import * as lz from "../../mod.ts";
import { assertClose, likeCpu, wholes } from "./compare.js";

const refuses = (call, message) =>
  assert.throws(call, (error) => error instanceof lz.DeviceError && message.test(error.message));

/** A real device, with some methods of its `GPUDevice` replaced. */
function tampered(change) {
  const gpu = {
    async requestAdapter() {
      const adapter = await navigator.gpu.requestAdapter(), { limits, features, info } = adapter;
      const requestDevice = async (options) => {
        const device = await adapter.requestDevice(options);
        change(device);
        return device;
      };
      return { limits, features, info, requestDevice };
    },
  };
  return requestGpu({ gpu });
}

export default {
  "what cannot run there says what to write"(device) {
    const host = lz.f32.array([1, 2]), x = toDevice(host, device);
    refuses(() => lz.add(x, host), /toDevice/);
    refuses(() => lz.sum(x).item(), /toHost/);
    refuses(() => toDevice(lz.array([1]), device), /float32/);
    refuses(() => lz.sum(lz.astype(x, "int32")), /int32/);
    refuses(() => lz.map(x, Math.abs), /array operations/);
    refuses(() => lz.linalg.inv(lz.outer(x, x)), /toHost/);
    assert.match(`${x}`, /on the GPU/);
  },

  async "an array built from no data joins its partner, computed or not"(device) {
    const ramp = lz.evaluate(lz.f32.linspace(0, 1, 3)),
      y = lz.add(lz.add(toDevice(lz.f32.array([1, 2, 3]), device), ramp), lz.f32.linspace(0, 2, 3));
    assert.deepEqual((await toHost(y)).toArray(), [1, 3.5, 6]);
    assert.deepEqual(ramp.toArray(), [0, 0.5, 1]);
  },

  async "an index out of range is reported at every read of what it spoiled"(device) {
    const x = toDevice(wholes([3]), device),
      bad = lz.evaluate(lz.take(x, lz.arange(5))),
      fine = lz.evaluate(lz.add(x, 1));
    await toHost(fine);
    for (const y of [bad, lz.add(bad, 1)]) await assert.rejects(toHost(y), lz.IndexError);
    await toHost(lz.take(x, lz.arange(3)));
  },

  async "a sparse row that the driver cuts short is an error, not a wrong sum"() {
    const device = await requestGpu(), count = 200_000;
    const rows = new Int32Array(count).fill(1),
      columns = rows.map((_, i) => i),
      values = new Float32Array(count).fill(1);
    const s = toDevice(lz.sparse.fromCoo({ shape: [50_000, count], rows, columns, values }), device);
    const outcome = await toHost(lz.sum(s, { axis: 1 })).then((sums) => sums.toTypedArray()[1], (error) => error);
    if (outcome instanceof lz.DeviceError) assert.match(outcome.message, /ended a loop of 200000 steps early/);
    else assert.equal(outcome, count);
  },

  async "nor are remainders of huge numbers, each of which is a loop"() {
    const far = () => [lz.evaluate(lz.multiply(wholes([256, 100, 2]), 2 ** 100))];
    const check = likeCpu(far, (x) => lz.sum(lz.abs(lz.sum(lz.remainder(x, 7), { axis: 0 })), { axis: 0 }));
    await check(await requestGpu()).catch((error) => assert.match(error.message, /ended a loop/));
  },

  async "a loop that never reads reuses its memory, and its history can still be read"() {
    let created = 0;
    const device = await tampered((gpu) => {
      const create = gpu.createBuffer.bind(gpu);
      gpu.createBuffer = (descriptor) => (created += Number(descriptor.size > 1e5), create(descriptor));
    });
    const start = wholes([100_000]), history = [toDevice(start, device)];
    for (let i = 1; i <= 1000; i++) history.push(lz.evaluate(lz.add(history.at(-1), 1)));
    assert.ok(created < 80, `${created} buffers`);
    for (const i of [1000, 500, 3]) assertClose(await toHost(history[i]), lz.add(start, i));
  },

  async "results that share recipes are replayed after others are disposed of"(device) {
    const start = wholes([100_000]), history = [{ x: toDevice(start, device), offset: 0 }];
    for (let i = 1; i <= 150; i++) {
      const { x, offset } = history.at(-1 - i % Math.min(3, history.length));
      lz.evaluate([lz.add(x, 1), lz.add(x, 2)]).forEach((x, k) => history.push({ x, offset: offset + k + 1 }));
      if (i % 5 === 0) lz.dispose(history.splice(-4, 1)[0].x);
    }
    const some = history.filter((_, i) => i % 9 === 0).reverse();
    await Promise.all(some.map(async ({ x, offset }) => assertClose(await toHost(x), lz.add(start, offset))));
  },

  async "a steady loop compiles nothing, and is profiled"(device) {
    const x = toDevice(wholes([64, 64]), device), step = (k) => toHost(lz.sum(lz.matmul(x, lz.multiply(x, k))));
    await step(0.5);
    const { compilations, kernels } = await lz.profile(() => step(0.25));
    assert.equal(compilations, 0);
    assert.ok(kernels.length > 0 && kernels.every(({ calls, ms }) => calls === 1 && ms >= 0));
  },

  async "the solvers run on arrays there"(device) {
    const { a, b } = toDevice({ a: lz.f32.array([[4, 1], [1, 3]]), b: lz.f32.array([1, 2]) }, device);
    const solved = await conjugateGradientAsync((x) => lz.matmul(a, x), b);
    const lowest = await lbfgsAsync((x) => lz.sum(lz.square(lz.subtract(lz.matmul(a, x), b))), b);
    for (const { x } of [solved, lowest]) assertClose(await toHost(x), lz.f32.array([1 / 11, 7 / 11]), 1e-4);
  },

  "an array past the binding size is refused"(device) {
    const huge = lz.add(lz.f32.zeros([device.maxArrayBytes / 4 + 1]), toDevice(wholes([]), device));
    refuses(() => lz.evaluate(huge), /limit/);
  },

  async "no adapter, and one that computes nothing, are refused"() {
    await assert.rejects(requestGpu({ gpu: { requestAdapter: () => Promise.resolve(null) } }), lz.DeviceError);
    await assert.rejects(tampered((gpu) => gpu.queue.submit = () => {}), lz.DeviceError);
  },

  async "a validation error spoils what came after it, and the device goes on"() {
    let isBroken = false;
    const device = await tampered((gpu) => {
      const create = gpu.createShaderModule.bind(gpu);
      gpu.createShaderModule = ({ code }) => create({ code: isBroken ? "not WGSL" : code });
    });
    const host = wholes([5]), x = toDevice(host, device), ramp = lz.evaluate(lz.f32.linspace(0, 4, 5));
    await toHost(x);
    isBroken = true;
    const y = lz.evaluate(lz.add(lz.abs(x), ramp));
    for (let i = 0; i < 2; i++) await assert.rejects(toHost(y), lz.DeviceError);
    isBroken = false;
    assertClose(await toHost(lz.add(lz.abs(x), ramp)), lz.add(lz.abs(host), ramp));
  },

  "what the CPU selects, a device sorts, also for a traced key that is in no place": likeCpu(
    () => [wholes([64, 40])],
    (x) => {
      const f = lz.compile((x, key) => {
        const noise = lz.f32.random.uniform(key, x.shape), [order] = lz.unstack(lz.argsort(noise));
        const picks = (y) => [lz.topK(y, 2).values, lz.median(y, { axis: 1, keepdims: true })];
        const shuffled = [order, lz.random.permutation(key, 40)].map((at) => lz.take(x, at, { axis: 1 }));
        return [...picks(x), ...picks(noise).map(lz.add(lz.max(x))), ...shuffled];
      });
      return f(x, lz.random.split(lz.random.key(1), 2)[1]);
    },
  ),

  "what is composed runs there": likeCpu(() => [wholes([5, 6])], (x) => {
    const [row] = lz.unstack(x), padded = ["edge", "reflect", "wrap"].map((mode) => lz.pad(x, 7, { mode }));
    return [...padded, lz.diag(row, { k: 1 }), lz.cov(x), lz.interp(x, lz.f32.linspace(-2, 2, 6), row)];
  }, 1e-5),

  async "running out of memory rejects"() {
    let isFull = false;
    const device = await tampered((gpu) => {
      const pop = gpu.popErrorScope.bind(gpu);
      gpu.popErrorScope = () => pop().then((error) => isFull ? { message: "no memory left" } : error);
    });
    isFull = true;
    await assert.rejects(
      toHost(toDevice(wholes([5]), device)),
      (error) => error instanceof lz.DeviceError && /out of memory/.test(error.message),
    );
  },

  async "a lost device rejects"() {
    let raw;
    const device = await tampered((gpu) => raw = gpu), x = toDevice(wholes([5]), device);
    raw.destroy();
    await assert.rejects(toHost(lz.abs(x)), lz.DeviceError);
  },

  "the process exits with work pending"(device) {
    const x = toDevice(wholes([200, 200]), device);
    assert.equal(lz.evaluate(lz.matmul(x, x)).device, "gpu");
  },
};
