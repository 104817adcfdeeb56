// The WebAssembly binary format, as far as kernels need it.

/** Nested, so that code can be added to an earlier place and nothing is copied until the end. */
export type Bytes = number | readonly Bytes[];

export const TYPE = { i32: 0x7f, f64: 0x7c, v128: 0x7b } as const;

export const OP = {
  loop: [0x03, 0x40],
  if: [0x04, 0x40],
  else: 0x05,
  end: 0x0b,
  branchIf: 0x0d,
  call: 0x10,
  select: 0x1b,
  load: 0x28,
  store: 0x36,
  lessThan: 0x48,
  greaterThan: 0x4a,
  atMost: 0x4c,
  add: 0x6a,
  subtract: 0x6b,
  multiply: 0x6c,
  divide: 0x6d,
  remainder: 0x6f,
} as const;

export const MAX_PAGES = 65536;

export function unsigned(value: number): Bytes {
  return value < 128 ? value : [value & 127 | 128, unsigned(value >>> 7)];
}

function signed(value: number): Bytes {
  return value >= -64 && value < 64 ? value & 127 : [value & 127 | 128, signed(value >> 7)];
}

export function i32(value: number): Bytes {
  return [0x41, signed(value | 0)];
}

export function get(local: number): Bytes {
  return [0x20, unsigned(local)];
}

export function set(local: number): Bytes {
  return [0x21, unsigned(local)];
}

export function simd(opcode: number): Bytes {
  return [0xfd, unsigned(opcode)];
}

/** A load's or store's alignment hint, which is none, and its offset. */
export function offsetBy(bytes: number): Bytes {
  return [0, unsigned(bytes)];
}

function flattened(bytes: Bytes, into: number[] = []): number[] {
  if (typeof bytes === "number") into.push(bytes);
  else for (let i = 0; i < bytes.length; i++) flattened(bytes[i], into);
  return into;
}

function sized(bytes: Bytes): Bytes {
  const flat = flattened(bytes);
  return [unsigned(flat.length), flat];
}

function list(items: readonly Bytes[]): Bytes {
  return [unsigned(items.length), items];
}

function name(text: string): Bytes {
  return list([...text].map((letter) => letter.charCodeAt(0)));
}

/** A function of `PARAMETERS` `i32`s, under construction. */
export class FunctionBody {
  static readonly PARAMETERS = 4;
  readonly locals: number[] = [];
  /** Runs first, and holds what depends on no loop. */
  readonly prologue: Bytes[] = [];
  /** Where instructions go just now. */
  code: Bytes[] = [];

  /** A new local that is set to `value`, in `into`. */
  define(type: number, value: Bytes, into: Bytes[] = this.code): number {
    const local = FunctionBody.PARAMETERS + this.locals.push(type) - 1;
    into.push(value, set(local));
    return local;
  }
}

/** A module that imports `env.memory` and functions of two `f64`s, and exports its functions by number. */
export function assemble(
  imports: readonly string[],
  functions: readonly FunctionBody[],
  shared: boolean,
): Uint8Array<ArrayBuffer> {
  const { i32, f64 } = TYPE, section = (id: number, items: readonly Bytes[]) => [id, sized(list(items))];
  const memory = [name("env"), name("memory"), 2, shared ? 3 : 1, 1, unsigned(MAX_PAGES)];
  const bodies = functions.map(({ locals, prologue, code }) =>
    sized([list(locals.map((type) => [1, type])), prologue, code, OP.end])
  );
  return new Uint8Array(flattened([
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    section(1, [[0x60, list([i32, i32, i32, i32]), 0], [0x60, list([f64, f64]), list([f64])]]),
    section(2, [memory, ...imports.map((field) => [name("env"), name(field), 0, 1])]),
    section(3, functions.map(() => 0)),
    section(7, functions.map((_, i) => [name(`${i}`), 0, unsigned(imports.length + i)])),
    section(10, bodies),
  ]));
}
