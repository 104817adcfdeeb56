// A shader's buffers and parameters. Every element takes 32 bits.

import type { DType } from "../../fusion/dtype.ts";
import type { Slot } from "../../fusion/ir/expr.ts";
import type { Param } from "../../fusion/loops/code.ts";
import { TYPES } from "./emitter.ts";

export type Use = "read" | "write" | "atomic";

/** The uniform buffer's first word is the run's serial number, and then come the parameters. */
export function word(param: number): string {
  return `params[${(param + 1) >> 2}][${(param + 1) & 3}]`;
}

/** The type in which a dtype lies in memory. */
export function storedType(dtype: DType): string {
  return dtype === "bool" ? "u32" : TYPES[dtype];
}

/** In the record of faults, this length says that the driver ended a loop early. */
export const LOOP_CUT = -1;

/** Enough for the remainder of any two floats. */
export const DIVISION_STEPS = 300;

const FUNCTIONS: Readonly<Record<string, string>> = {
  isNan: "fn isNan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }",
  // Long division, in which every subtraction is exact.
  fmod: `fn fmod(a: f32, b: f32) -> f32 {
  var rest = abs(a);
  let size = abs(b);
  if (size == 0 || bitcast<u32>(rest) >= 0x7f800000u || bitcast<u32>(size) > 0x7f800000u) { return bitcast<f32>(0x7fc00000u | zero); }
  for (var i = 0; i < ${DIVISION_STEPS} && rest >= size; i++) {
    let step = bitcast<f32>((bitcast<u32>(rest) & 0x7f800000u) | (bitcast<u32>(size) & 0x7fffffu));
    rest -= select(step, step * 0.5, step > rest);
  }
  return select(rest, -rest, a < 0);
}`,
  // The earliest run with a fault wins.
  badIndex: `fn badIndex(index: f32, length: f32) -> f32 {
  if (index != 0 && atomicMax(&fault[0], ~params[0][0]) < ~params[0][0]) {
    atomicStore(&fault[1], bitcast<u32>(index));
    atomicStore(&fault[2], bitcast<u32>(length));
  }
  return 0;
}`,
};

/** Bindings 0 and 1 are the parameters and, if it checks indices or long loops, the record of faults. */
export class Bindings {
  /** In the order of their bindings. */
  readonly bound: Slot[];
  /** Inputs past the device's limit on bindings. They are copied into one buffer, which is bound last. */
  readonly packed: Slot[];

  constructor(
    readonly params: readonly Param[],
    readonly uses: ReadonlyMap<Slot, Use>,
    readonly vectors: ReadonlySet<Slot>,
    readonly checks: boolean,
    limit: number,
  ) {
    const isRead = (slot: Slot) => Number(uses.get(slot) === "read"), room = limit - Number(checks);
    const slots = [...uses.keys()].sort((a, b) =>
      isRead(a) - isRead(b) || (uses.size > room ? b.length - a.length : 0)
    );
    this.bound = slots.slice(0, slots.length > room ? room - 1 : room);
    this.packed = slots.slice(this.bound.length);
  }

  slotOf(param: number): Slot {
    return (this.params[param] as Param & { kind: "slot" }).slot;
  }

  isVector(slot: Slot): boolean {
    return this.vectors.has(slot) && this.bound.includes(slot);
  }

  array(slot: Slot): string {
    return `a${this.bound.indexOf(slot)}`;
  }

  /** An element as it is stored. A packed slot's parameter is where it starts. */
  element(param: number, index: string): string {
    const slot = this.slotOf(param);
    if (this.packed.includes(slot)) return `bitcast<${storedType(slot.dtype)}>(packed[i32(${word(param)}) + ${index}])`;
    return this.isVector(slot)
      ? `${this.array(slot)}[(${index}) >> 2][(${index}) & 3]`
      : `${this.array(slot)}[${index}]`;
  }

  /** What follows a loop, and records it if the driver ended it early: see `SAFE_STEPS`. */
  loopCheck(counter: string, end: string): string[] {
    return this.checks ? [`if (${counter} < ${end}) { _ = badIndex(f32(${end}), ${LOOP_CUT}); }`] : [];
  }

  /** The whole shader, around `code`. */
  shader(code: string): string {
    const declare = (binding: number, access: string, name: string, type: string) =>
      `@group(0) @binding(${binding}) var<${access}> ${name}: ${type};`;
    const arrays = this.bound.map((slot, i) => {
      const use = this.uses.get(slot), type = storedType(slot.dtype);
      const element = use === "atomic" ? "atomic<u32>" : this.isVector(slot) ? `vec4<${type}>` : type;
      return declare(
        i + 2,
        use === "read" ? "storage, read" : "storage, read_write",
        this.array(slot),
        `array<${element}>`,
      );
    });
    return [
      declare(0, "uniform", "params", `array<vec4<u32>, ${(this.params.length >> 2) + 1}>`),
      ...this.checks ? [declare(1, "storage, read_write", "fault", "array<atomic<u32>, 4>")] : [],
      ...arrays,
      ...this.packed.length > 0 ? [declare(arrays.length + 2, "storage, read", "packed", "array<u32>")] : [],
      "var<private> zero = 0u;",
      ...Object.keys(FUNCTIONS).filter((name) => code.includes(`${name}(`)).map((name) => FUNCTIONS[name]),
      code,
    ].join("\n");
  }
}
