// Calls OpenBLAS, and the C library under it, with every type of argument, and prints what came back.

import { loadFfi } from "../../src/native/ffi.ts";

const ffi = await loadFfi("calls"), { library } = ffi.open("libopenblas.so.0");
const axpy = (name, type) => library.bind(name, ["i32", type, "pointer", "i32", "pointer", "i32"], "void");
const text = (string) => new TextEncoder().encode(`${string}\0`);

const memory = new WebAssembly.Memory({ initial: 1, maximum: 65536, shared: true });
const low = new Float64Array(memory.buffer, 24, 3);
low.set([1, 2, 3]);
memory.grow(50_000);
const high = new Float64Array(memory.buffer, 3 * 2 ** 30 + 8, 3), daxpy = axpy("cblas_daxpy", "f64");
// Enough calls for each runtime to compile its fast path.
for (let i = 0; i < 50_000; i++) daxpy(3, 0.5, low, 1, high, 1);

const single = new Float32Array([9, 1, 1, 9]);
axpy("cblas_saxpy", "f32")(2, 0.25, new Float32Array([4, 8]), 1, single.subarray(1), 1);

const print = library.bind("strftime", ["pointer", "i64", "pointer", "pointer"], "i32");
const printed = (limit) => print(new Uint8Array(8), limit, text("abc"), new Uint8Array(64));
const find = library.bind("strchr", ["pointer", "i32"], "string"), word = text("lazuli");

console.log(JSON.stringify({
  high: [...high],
  single: [...single],
  wide: [printed(2), printed(2 ** 32 + 2), printed(2n ** 32n + 2n)],
  strings: [find(word, "z".charCodeAt(0)), find(word, "q".charCodeAt(0))],
  nullPointer: library.bind("strtol", ["pointer", "pointer", "i32"], "i32")(text("-42"), null, 10),
  config: library.bind("openblas_get_config", [], "string")().slice(0, 8),
  missingSymbol: typeof library.bind("no_such_symbol", [], "void"),
  missingLibrary: ffi.open("libnothing.so.7").reason.includes("libnothing.so.7"),
}));
