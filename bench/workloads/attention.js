// A transformer's attention block: layer norm, causal self-attention with several heads, projection and residual.

import { random } from "../lib/data.js";

const EPS = 1e-5, MASKED = -1e9;

export const cases = [{ batch: 4, tokens: 256, width: 256, heads: 8 }];

export function inputs({ batch, tokens, width }) {
  const weights = [2, 3, 4, 5].map((seed) => random([width, width], seed, { scale: Math.sqrt(6 / width) }));
  return [random([batch, tokens, width], 1), ...weights];
}

export const lazuli = ({ lz, task }, data, { batch, tokens, width, heads }) =>
  task(data, (x, wq, wk, wv, wo) => {
    const normal = lz.nn.layerNorm(x, { eps: EPS }), swap = lz.transpose({ axes: [0, 2, 1, 3] });
    const [q, k, v] = [wq, wk, wv].map((w) => normal.pipe(lz.matmul(w), lz.reshape([batch, tokens, heads, -1]), swap));
    const scores = lz.multiply(lz.matmul(q, lz.matrixTranspose(k)), Math.sqrt(heads / width));
    const weights = lz.nn.softmax(lz.where(lz.tril(lz.ones([tokens, tokens], { dtype: "bool" })), scores, MASKED));
    return weights.pipe(lz.matmul(v), swap, lz.reshape(x.shape), lz.matmul(wo), lz.add(x));
  });

/** Written out, and by its own `dotProductAttention`. */
export function jax({ jax, np, task }, data, { batch, tokens, width, heads }) {
  const swap = (x) => np.transpose(x, [0, 2, 1, 3]);
  function written(q, k, v) {
    const scores = np.matmul(swap(q), np.matrixTranspose(swap(k))).mul(Math.sqrt(heads / width));
    const isSeen = np.tri(tokens, tokens, 0, { dtype: "bool" });
    return swap(np.matmul(jax.nn.softmax(np.where(isSeen, scores, MASKED), -1), swap(v)));
  }
  return [written, (q, k, v) => jax.nn.dotProductAttention(q, k, v, { isCausal: true })].flatMap((attend) =>
    task(data, (x, wq, wk, wv, wo) => {
      const normal = jax.nn.standardize(x.ref, -1, { epsilon: EPS });
      const [q, k, v] = [wq, wk, wv].map((w) => np.matmul(normal.ref, w).reshape([batch, tokens, heads, -1]));
      normal.dispose();
      return np.matmul(attend(q, k, v).reshape([batch, tokens, width]), wo).add(x);
    })
  );
}

export const scipy = {
  setup: `
def block(x, wq, wk, wv, wo):
    batch, tokens, width = x.shape
    normal = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + ${EPS})
    q, k, v = ((normal @ w).reshape(batch, tokens, ${cases[0].heads}, -1).swapaxes(1, 2) for w in (wq, wk, wv))
    scores = np.where(np.tri(tokens, dtype=bool), q @ k.swapaxes(2, 3) * q.shape[-1] ** -0.5, ${MASKED})
    return (special.softmax(scores, -1) @ v).swapaxes(1, 2).reshape(x.shape) @ wo + x`,
  timed: "block(*inputs)",
};
