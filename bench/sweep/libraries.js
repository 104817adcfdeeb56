// What the sweep needs of each library. An adapter has:
//
//   modules              what an entry's calls find in their context
//   lacks, patience      optional: dtypes that it has not, and how many times longer a slow cell may be sampled
//   find(name)           its function for one of Lazuli's names
//   load, key            an operand from its data, and a random key
//   views                for each layout, `(stored, shape) => operand`
//   tasks(call, operands, operation, cell)   ways to run `call(...operands)` so that its whole result is stored
//   isArray, values, free

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const lookUp = (root, path) => path.split(".").reduce((object, name) => object?.[name], root);
const aliases = (text) => Object.fromEntries(text.split(/\s+/).map((pair) => pair.split("=")));
const isNative = (dtype) => ["float32", "float64", "int32"].includes(dtype);

/** The arrays, typed arrays and numbers in a result. */
export function leaves(result, isArray) {
  if (typeof result !== "object" || isArray(result) || ArrayBuffer.isView(result)) return [result];
  if (typeof result?.[0] === "number" && typeof result.at(-1) === "number") {
    return [result];
  }
  return Object.values(result ?? {}).flatMap((part) => leaves(part, isArray));
}

async function lazuli() {
  const { lz, load } = await import("../libraries/lazuli.js");
  const isArray = (x) => x instanceof lz.NDArray;
  return {
    modules: { lz },
    // Nothing is disposed, so its first several results of a new size take fresh pages.
    patience: 40,
    find(name, { form }) {
      const f = lookUp(lz, name);
      return form === "piped" ? (first, ...rest) => f(...rest)(first) : f;
    },
    load: (input) => isNative(input.dtype) ? load(input) : lz.evaluate(lz.astype(load(input), input.dtype)),
    key: () => lz.evaluate(lz.random.key(1)),
    views: {
      transposed: (x) => lz.transpose(x),
      sliced: (x) => lz.slice(x, [[1, -1], [1, -1]]),
      strided: (x) => lz.slice(x, [null, [null, null, 2]]),
      broadcast: (x, shape) => lz.broadcastTo(x, shape),
    },
    tasks(call, operands, _, { form }) {
      const f = form === "compiled" ? lz.compile(call) : call;
      // Readers give plain values, which `evaluate` would walk.
      const holdsArrays = (x) =>
        isArray(x) || (typeof x === "object" && !ArrayBuffer.isView(x) && holdsArrays(firstOf(x)));
      return [{
        run() {
          const result = f(...operands);
          return holdsArrays(result) ? lz.evaluate(result) : result;
        },
      }];
    },
    isArray,
    values: (x) => x.toTypedArray(),
    free: (x) => lz.dispose(x),
  };
}

const firstOf = (tree) => Array.isArray(tree) ? tree[0] : Object.values(tree)[0];

/** Frees the arrays of a result, without walking the lists that a reader gives. */
function freeing(isArray, free) {
  return (result) => {
    if (isArray(result)) return free(result);
    if (ArrayBuffer.isView(result)) return;
    for (const part of Object.values(result ?? {})) if (isArray(part)) free(part);
  };
}

async function numpy() {
  const { np, load, scoped, t, transposed } = await import("../libraries/numpy.js");
  const names = aliases(`bitwiseInvert=invert bitwiseLeftShift=left_shift bitwiseRightShift=right_shift
    cumulativeSum=cumsum cumulativeProd=cumprod linalg.trace=trace`);
  const isArray = (x) => x instanceof np.NDArrayCore, free = (x) => x.dispose();
  // Its wasm kernels take only contiguous arrays, so copying a view first can be quicker.
  let copies = false;
  const view = (f) => (x, shape) => copies ? t(t(f(x, shape)).copy()) : t(f(x, shape));
  const broadcast = view(np.broadcast_to);
  return {
    modules: { np, load, t, transposed },
    find: (name) => lookUp(np, names[name] ?? snake(name)),
    load: (input) => isNative(input.dtype) ? load(input) : scoped(() => t(load(input)).astype(input.dtype)),
    key: () => undefined,
    views: {
      transposed: view((x) => np.transpose(x)),
      sliced: view((x) => x.slice("1:-1", "1:-1")),
      strided: view((x) => x.slice(":", "::2")),
      broadcast,
      implicit: (x, shape) => copies ? broadcast(x, shape) : x,
    },
    tasks: (call, operands, _, { layout }) =>
      (layout ? [true, false] : [false]).map((setting) => ({
        run() {
          copies = setting;
          return scoped(() => call(...operands));
        },
        free: freeing(isArray, free),
      })),
    isArray,
    values: (x) => scoped(() => t(np.flatten(x)).data.slice()),
    free,
  };
}

async function jax() {
  const { jax, np, load } = await import("../libraries/jax.js");
  const names = aliases(`variance=var_ concat=concatenate cumulativeSum=cumsum cumulativeProd=cumprod erf=lax.erf
    logsumexp=nn.logsumexp topK=lax.topK stopGradient=lax.stopGradient`);
  const isArray = (x) => x instanceof np.Array, free = (x) => x.dispose();
  const stored = (x) => jax.blockUntilReady(x);
  return {
    modules: { jax, np, load },
    lacks: ["int64", "uint8"],
    find: (name) => lookUp(np, names[name] ?? name) ?? lookUp(jax, names[name] ?? name),
    load: (input) => stored(isNative(input.dtype) ? load(input) : load(input).astype(input.dtype)),
    key: () => stored(jax.random.key(1)),
    views: {
      transposed: (x) => np.transpose(x),
      sliced: (x, [rows, columns]) => x.slice([1, rows + 1], [1, columns + 1]),
      strided: (x, shape) => x.reshape([...shape, 2]).slice([], [], 0),
      broadcast: (x, shape) => np.broadcastTo(x, shape),
    },
    // As in libraries/jax.js, a result is awaited or read. Outside `jit`, only a read is sure to store it.
    tasks(call, operands, { isEager }, { size }) {
      let f = isEager ? call : jax.jit(call);
      function lazy() {
        try {
          return f(...operands.map((x) => isArray(x) ? x.ref : x));
        } catch (error) {
          // Its `jit` refuses a view as the operand of a sort or a solve.
          if (f === call || !error.message.startsWith("jit: routine")) throw error;
          f = call;
          return lazy();
        }
      }
      const read = (x) => isArray(x) ? x.dataSync() : x;
      const direct = { run: () => isEager ? read(lazy()) : jax.tree.map(read, lazy()) };
      const awaited = { run: () => stored(lazy()), free: freeing(isArray, free) };
      if (isEager) {
        return operands.some((x) => typeof x === "object" && !isArray(x)) ? [awaited] : [direct];
      }
      return size === "large" ? [awaited] : [direct, awaited];
    },
    isArray,
    values: (x) => x.ref.data(),
    free,
  };
}

async function tfjs() {
  const { tf, load } = await import("../libraries/tfjs.js");
  const names = aliases(
    `negative=neg subtract=sub multiply=mul divide=div floorDivide=floorDiv remainder=mod isnan=isNaN
    isinf=isInf isfinite=isFinite clip=clipByValue astype=cast argmin=argMin argmax=argMax logsumexp=logSumExp topK=topk
    cumulativeSum=cumsum cumulativeProd=cumprod searchsorted=searchSorted full=fill arange=range flip=reverse take=gather
    matmul=matMul outer=outerProduct linalg.norm=norm`,
  );
  const isArray = (x) => x instanceof tf.Tensor, free = (x) => x.dispose();
  return {
    modules: { tf, load },
    lacks: ["float64", "int64", "uint8"],
    find: (name) => lookUp(tf, names[name] ?? name.replace("nn.", "")),
    load: (input) => isNative(input.dtype) ? load(input) : tf.tidy(() => load(input).notEqual(tf.scalar(0, "int32"))),
    key: () => undefined,
    views: {
      transposed: (x) => x.transpose(),
      sliced: (x, shape) => x.slice([1, 1], shape),
      strided: (x) => tf.stridedSlice(x, [0, 0], x.shape, [1, 2]),
      broadcast: (x, shape) => x.broadcastTo(shape),
    },
    // `tidy` would walk the lists that a reader gives.
    tasks(call, operands, _, { name }) {
      const run = () => call(...operands);
      return [{ run: name === "toArray" ? run : () => tf.tidy(run), free: freeing(isArray, free) }];
    },
    isArray,
    values: (x) => x.dataSync(),
    free,
  };
}

export const ADAPTERS = { lazuli, numpy, jax, tfjs };
