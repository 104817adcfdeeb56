// Finds out what this runtime's WebAssembly can do.

import { assemble, type Bytes, FunctionBody, i32, offsetBy, simd } from "./binary.ts";
import { LANES, V128 } from "./opcodes.ts";

export interface Features {
  readonly shared: boolean;
  /** Whether it has relaxed SIMD, and whether the multiply-add of that rounds once. */
  readonly relaxed: boolean;
  readonly fuses: boolean;
  /** Bun's compiler makes a loop up to twice as slow once it has many values alive, and V8's does not. */
  readonly spillsWell: boolean;
}

/** A module that stores the result of `opcode` on these whole numbers, as `float32`s. */
function applying(opcode: number, operands: readonly number[]): Uint8Array<ArrayBuffer> {
  const body = new FunctionBody(), { splat, toFloat32 } = LANES.int32;
  const vectors: Bytes = operands.map((operand) => [i32(operand), simd(splat), simd(toFloat32)]);
  body.code.push(i32(0), vectors, simd(opcode), simd(V128.store), offsetBy(0));
  return assemble([], [body], false);
}

function resultOf(bytes: Uint8Array<ArrayBuffer>): number {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 });
  (new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { memory } }).exports[0] as () => void)();
  return new Float32Array(memory.buffer)[0];
}

/** Nothing if there is no WebAssembly with SIMD, or if none may be compiled. */
export function detectFeatures(): Features | undefined {
  try {
    new WebAssembly.Module(applying(LANES.float32.add, [0, 0]));
    // 4097² is 2²⁴ + 8193, which a product of its own would round.
    const probe = applying(LANES.float32.multiplyAdd, [4097, 4097, -(2 ** 24)]), relaxed = WebAssembly.validate(probe);
    const shared = typeof SharedArrayBuffer === "function", fuses = relaxed && resultOf(probe) === 8193;
    return { shared, relaxed, fuses, spillsWell: !("Bun" in globalThis) };
  } catch {
    return;
  }
}
