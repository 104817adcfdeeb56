// Lazuli as a user writes it: the expression is built anew on every call, and nothing is disposed.

export const lz = await import("Deno" in globalThis || "Bun" in globalThis ? "../../mod.ts" : "../../dist/mod.js");

export const load = ({ data, shape }) => lz.evaluate(lz.array(data, { shape }));

export function task(inputs, f) {
  const args = inputs.map(load);
  return { run: () => lz.evaluate(f(...args)), read: (result) => [result].flat().map((x) => x.toTypedArray()) };
}

/** One step of Adam on the cross-entropy of `model(params, x)`. It gives the loss before the step. */
export function training([x, y, ...start], model, { compile = true } = {}) {
  const adam = lz.optim.adam({ learningRate: 1e-3 });
  const batch = lz.evaluate([load(x), lz.argmax(load(y), { axis: 1 })]);
  const gradient = lz.valueAndGrad((params, x, labels) => lz.nn.crossEntropy(model(params, x), labels));
  const update = (params, state, x, labels) => {
    const [loss, grads] = gradient(params, x, labels);
    return [loss, ...adam.update(params, grads, state)];
  };
  const step = compile ? lz.compile(update) : update;
  let params = start.map(load), state = adam.init(params), loss;
  return {
    run() {
      [loss, params, state] = lz.evaluate(step(params, state, ...batch));
      return loss.item();
    },
  };
}
