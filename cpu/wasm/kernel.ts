// Instantiates rendered modules.

import type { Callback } from "../../fusion/backend.ts";
import { HOST } from "../host.ts";
import type { Code, Param } from "../../fusion/loops/code.ts";
import type { Features } from "./features.ts";
import { renderWasm } from "./render.ts";

export interface WasmKernel {
  readonly id: number;
  readonly bytes: Uint8Array;
  readonly phases: readonly ((first: number, end: number, params: number, scratch: number) => void)[];
  /** The users' functions that it calls, by parameter. They are set for each launch. */
  readonly callbacks: (Callback | undefined)[];
}

let lastId = 0;

export function compileWasm(
  code: Code,
  params: readonly Param[],
  memory: WebAssembly.Memory,
  features: Features,
): WasmKernel {
  const bytes = renderWasm(code, features), callbacks: WasmKernel["callbacks"] = [];
  const env: WebAssembly.ModuleImports = { ...HOST, memory };
  params.forEach((param, i) => {
    if (param.kind !== "callback") return;
    env[`callback${i}`] = (a: number, b: number) =>
      Number(param.arity === 1 ? (callbacks[i] as (a: number) => unknown)(a) : callbacks[i]!(a, b));
  });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env });
  return { id: ++lastId, bytes, callbacks, phases: Object.values(exports) as WasmKernel["phases"][number][] };
}
