// Applies a function in both back ends of the runtime that runs this. Operands and results are the bits of float32s.

import { readFileSync } from "node:fs";
import * as lz from "../../mod.ts";

const { name, inputs } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(["wasm", "js"].map((backend) => {
  lz.configure({ backend });
  const operands = inputs.map((bits) => lz.array(new Float32Array(Int32Array.from(bits).buffer)));
  return [...new Int32Array(lz[name](...operands).toTypedArray().buffer)];
})));
