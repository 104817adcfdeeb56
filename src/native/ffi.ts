// Calls into the system's C libraries: one interface over `Deno.dlopen`, `bun:ffi` and, in Node, `koffi`.

import { DeviceError } from "../../fusion/errors.ts";

interface Arguments {
  i32: number;
  i64: number | bigint;
  f32: number;
  f64: number;
  /** The address of the view's first byte. It holds only until the call returns, unless the memory is shared. */
  pointer: ArrayBufferView | null;
}

interface Results {
  void: void;
  i32: number;
  /** A copy of a `const char *`. A null pointer gives "". */
  string: string;
}

export type Parameter = keyof Arguments;
export type Result = keyof Results;

export type NativeFunction<P extends readonly Parameter[], R extends Result> = (
  ...values: { -readonly [K in keyof P]: Arguments[P[K]] }
) => Results[R];

/** A loaded library. It stays loaded, because its threads and exit handlers may outlive any use of it. */
export interface Library {
  /** A synchronous function, or `undefined` if the library has no such symbol. */
  bind<const P extends readonly Parameter[], R extends Result>(
    name: string,
    parameters: P,
    result: R,
  ): NativeFunction<P, R> | undefined;
}

export type Opened = { library: Library; reason?: undefined } | { library?: undefined; reason: string };

export interface Ffi {
  /** `path` is a file, or a name for the system's loader to find. `reason` is the loader's, and names `path`. */
  open(path: string): Opened;
}

type Call = (...values: unknown[]) => unknown;
type Binder = (name: string, parameters: readonly Parameter[], result: Result) => Call | undefined;
/** Throws if the library does not load. */
type Loader = (path: string) => Binder;

interface DenoFfi {
  permissions: { querySync(query: { name: "ffi" }): { state: string; partial: boolean } };
  dlopen(path: string, symbols: object): { symbols: Record<string, Call | null> };
  UnsafePointerView: { getCString(pointer: unknown): string };
}

interface BunFfi {
  dlopen(path: string, symbols: object): { symbols: Record<string, Call> };
}

interface Koffi {
  config(settings: object): unknown;
  load(path: string): { func(name: string, result: string, parameters: string[]): Call };
}

const RTLD_LAZY = 1;

/** Runtimes may unload a library whose handle is collected. */
const handles: unknown[] = [];

function kept<T>(handle: T): T {
  handles.push(handle);
  return handle;
}

/** Bundlers cannot see this specifier, so they neither look for the module nor fail without it. */
function importUnseen(specifier: string): Promise<unknown> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ specifier);
}

function denoLoader(operation: string, deno: DenoFfi): Loader {
  // Asking first, since a prompt would hang a job that has no terminal of its own.
  const { state, partial } = deno.permissions.querySync({ name: "ffi" });
  if (state !== "granted" || partial) {
    throw new DeviceError(
      `${operation}: Deno may not load native libraries. Run it as \`deno run --allow-ffi …\`, with no list of paths`,
    );
  }
  return (path) => {
    kept(deno.dlopen(path, {}));
    return (name, parameters, result) => {
      const call = kept(deno.dlopen(path, {
        [name]: {
          parameters: parameters.map((type) => type === "pointer" ? "buffer" : type),
          result: result === "string" ? "pointer" : result,
          optional: true,
        },
      })).symbols[name];
      if (!call || result !== "string") return call ?? undefined;
      return (...values) => {
        const pointer = call(...values);
        return pointer === null ? "" : deno.UnsafePointerView.getCString(pointer);
      };
    };
  };
}

/** Where the system's loader fails, Bun tries the working folder, and reports that attempt in place of the cause. */
function checkSystemLoads(bun: BunFfi, path: string): void {
  const { dlopen, dlerror } = kept(bun.dlopen("libdl.so.2", {
    dlopen: { args: ["ptr", "i32"], returns: "ptr" },
    dlerror: { args: [], returns: "cstring" },
  })).symbols;
  if (!dlopen(new TextEncoder().encode(`${path}\0`), RTLD_LAZY)) throw new Error(String(dlerror()));
}

function bunLoader(bun: BunFfi, isLinux: boolean): Loader {
  return (path) => {
    if (isLinux) checkSystemLoads(bun, path);
    const bind: Binder = (name, parameters, result) => {
      let call: Call;
      try {
        const args = parameters.map((type) => type === "pointer" ? "ptr" : type);
        call = kept(bun.dlopen(path, { [name]: { args, returns: result === "string" ? "cstring" : result } }))
          .symbols[name];
      } catch (error) {
        if (messageOf(error).startsWith(`Symbol "${name}" not found`)) return undefined;
        throw error;
      }
      return result === "string" ? (...values) => String(call(...values) ?? "") : call;
    };
    // Bun opens a library only to look for a symbol.
    bind("malloc", ["i64"], "void");
    return bind;
  };
}

const C_TYPES = {
  i32: "int32_t",
  i64: "int64_t",
  f32: "float",
  f64: "double",
  pointer: "void *",
  void: "void",
  string: "const char *",
};

async function koffiLoader(operation: string): Promise<Loader> {
  let koffi: Koffi;
  try {
    koffi = (await importUnseen("koffi") as { default: Koffi }).default;
  } catch (cause) {
    const message = `${operation}: Node calls native libraries through the package koffi. Run \`npm install koffi\``;
    throw new DeviceError(`${message} (${messageOf(cause)})`, { cause });
  }
  try {
    // C runs on a stack of koffi's, and libraries count on the 8 MiB of a main thread.
    koffi.config({ sync_stack_size: 2 ** 23 });
  } catch {
    // The size is fixed once anyone has loaded a library.
  }
  return (path) => {
    const library = kept(koffi.load(path));
    return (name, parameters, result) => {
      let call: Call;
      try {
        call = library.func(name, C_TYPES[result], parameters.map((type) => C_TYPES[type]));
      } catch (error) {
        if (messageOf(error).startsWith("Cannot find function")) return undefined;
        throw error;
      }
      return result === "string" ? (...values) => call(...values) ?? "" : call;
    };
  };
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function loaderHere(operation: string): Promise<Loader> {
  const { Deno, Bun, process } = globalThis as {
    Deno?: DenoFfi;
    Bun?: unknown;
    process?: { versions?: object; platform?: string };
  };
  if (Deno) return denoLoader(operation, Deno);
  if (Bun) return bunLoader(await importUnseen("bun:ffi") as BunFfi, process?.platform === "linux");
  if (process?.versions && "node" in process.versions) return koffiLoader(operation);
  throw new DeviceError(`${operation}: native libraries load only in Deno, Bun and Node`);
}

/** This runtime's way to C, or a `DeviceError` that names `operation` and gives the command that provides one. */
export async function loadFfi(operation: string): Promise<Ffi> {
  const load = await loaderHere(operation);
  return {
    open(path) {
      try {
        return { library: { bind: load(path) as Library["bind"] } };
      } catch (error) {
        const reason = messageOf(error);
        return { reason: reason.includes(path) ? reason : `${path}: ${reason}` };
      }
    },
  };
}
