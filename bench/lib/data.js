// Inputs that are the same in every process, as `{ data, shape }`, and a short summary of results to compare them by.

/** Numbers in [-1, 1) that are exact in float32, by Marsaglia's xorshift. */
export function generator(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >> 8) / 2 ** 23;
  };
}

export function random(shape, seed, { dtype = "float32", scale = 1 } = {}) {
  const data = new (dtype === "float64" ? Float64Array : Float32Array)(shape.reduce((a, b) => a * b));
  const next = generator(seed);
  for (let i = 0; i < data.length; i++) data[i] = next() * scale;
  return { data, shape };
}

export const dtypeOf = (data) => data.constructor.name.replace("Array", "").toLowerCase();

export const vectors = (count, n) => Array.from({ length: count }, (_, i) => random([n], i + 1));

/** A weight and a bias for each shape, whose last axis is the outputs. */
export function layers(shapes, seed = 10) {
  return shapes.flatMap((shape, i) => {
    const scale = Math.sqrt(3 / shape.slice(0, -1).reduce((a, b) => a * b));
    return [random(shape, seed + 2 * i, { scale }), random(shape.slice(-1), seed + 2 * i + 1, { scale })];
  });
}

export function oneHot(rows, classes) {
  const data = new Float32Array(rows * classes);
  for (let row = 0; row < rows; row++) data[row * classes + (7 * row) % classes] = 1;
  return { data, shape: [rows, classes] };
}

/** A randomly weighted sum of flat arrays, so that a value in the wrong place shows, and the scale to judge it by. */
export function fingerprint(parts) {
  const next = generator(99);
  let sum = 0, squares = 0;
  for (const part of parts) {
    for (const value of part) {
      const term = Number(value) * next();
      sum += term;
      squares += term * term;
    }
  }
  return { sum, scale: Math.sqrt(squares) };
}

/** About the relative error of a typical element. */
export const distance = (a, b) => Math.abs(a.sum - b.sum) / b.scale;
