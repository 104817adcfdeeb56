// Files of about a given size for bench/files.js, with the sum of their values. Lazuli has no part in making them.

import { Buffer } from "node:buffer";

/** Seeded numbers in [0, 1). */
function uniform() {
  let state = 1;
  return () => (state = state * 48271 % 0x7fffffff) / 0x7fffffff;
}

/** Calls `line(value, random)` until there is enough text. `value()` gives a number of `digits` digits. */
function lines(size, digits, line, head = () => "") {
  const random = uniform(), chunks = [];
  let total = 0, count = 0;
  const value = () => {
    const text = (20 * random() - 5).toPrecision(digits);
    total += Number(text);
    return text;
  };
  for (let length = 0; length < size; length += chunks.at(-1).length) {
    chunks.push(Buffer.from(Array.from({ length: 100 }, () => `${line(value, random, count++)}\n`).join("")));
  }
  return { file: Buffer.concat([Buffer.from(head(count)), ...chunks]), total };
}

/** Column by column, as the SuiteSparse collection lists them, with ten entries in each at random rows. */
const matrixMarket = (digits) => ({
  make(size) {
    const rows = Math.round(size / 250);
    const entry = (value, random, i) => `${Math.ceil(rows * random())} ${Math.floor(i / 10) + 1} ${value()}`;
    const head = (count) => `%%MatrixMarket matrix coordinate real general\n${rows} ${count / 10} ${count}\n`;
    return lines(size, digits, entry, head);
  },
  read: "readMatrixMarket",
  python: "scipy.io.mmread(file).tocsr()",
});

const svmlight = (digits) => ({
  make: (size) =>
    lines(size, digits, (value, random) => {
      const pairs = Array.from({ length: 40 }, (_, i) => `${1000 * i + Math.ceil(1000 * random())}:${value()}`);
      return `${random() < 0.5 ? "-1" : "+1"} ${pairs.join(" ")}`;
    }),
  read: "readSvmlight",
});

export const FORMATS = {
  npy: {
    make(size) {
      const values = Float64Array.from({ length: Math.round(size / 8) }, uniform());
      const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${values.length},), }`.padEnd(117);
      const start = Buffer.from(`\x93NUMPY\x01\0\x76\0${header}\n`, "latin1");
      return { file: Buffer.concat([start, Buffer.from(values.buffer)]), total: values.reduce((a, b) => a + b) };
    },
    read: "readNpy",
    python: "numpy.load(file)",
  },
  mtx: matrixMarket(6),
  "mtx-17": matrixMarket(17),
  svmlight: svmlight(6),
  "svmlight-17": svmlight(17),
  csv: {
    make: (size) => lines(size, 6, (value) => Array.from({ length: 10 }, value).join(), () => "a,b,c,d,e,f,g,h,i,j\n"),
    read: "readCsv",
    python: 'numpy.loadtxt(file, delimiter=",", skiprows=1)',
  },
};
