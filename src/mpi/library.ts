// Finds an MPI library with MPICH's binary interface, in which every handle is a fixed 32-bit number.

import type { DType } from "../../fusion/dtype.ts";
import { DeviceError } from "../../fusion/errors.ts";
import { setDefaultVariables } from "../native/environment.ts";
import type { Ffi, Library, NativeFunction, Parameter } from "../native/ffi.ts";

// From MPICH's mpi.h.
export const COMM_WORLD = 0x44000000, INFO_NULL = 0x1c000000, COMM_TYPE_SHARED = 1, THREAD_FUNNELED = 1;
/** A pointer of all ones, passed as an `i64`. */
export const IN_PLACE = -1;
export const OPS = { max: 0x58000001, min: 0x58000002, sum: 0x58000003 } as const;
export const DATATYPES: Readonly<Record<DType, number>> = {
  bool: 0x4c00013b,
  uint8: 0x4c00013b,
  int32: 0x4c000439,
  uint32: 0x4c00043d,
  int64: 0x4c00083a,
  float32: 0x4c00040a,
  float64: 0x4c00080b,
};
const MAX_LIBRARY_VERSION_STRING = 8192;

/** The last ones may be Open MPI's, and are then refused by name. */
const NAMES = [
  "libmpich.so.12",
  "libmpi.so.12",
  "libmpi.12.dylib",
  "/opt/homebrew/lib/libmpi.12.dylib",
  "libmpi.so",
  "libmpi.so.40",
  "/opt/homebrew/lib/libmpi.dylib",
];
const INSTALL = "Run `sudo apt-get install mpich` or `brew install mpich`, or add MPICH's folder to LD_LIBRARY_PATH";

/**
 * As it loads, MPICH's UCX would rewrite the code of `mmap` and `brk` while the runtime's other threads are in them, and
 * take over SIGSEGV, by which the runtime catches WebAssembly's traps.
 */
const UCX_HANDS_OFF = { UCX_MEM_EVENTS: "no", UCX_ERROR_SIGNALS: "" };

/** An MPI function that throws in place of returning an error code. */
export function bindMpi<const P extends readonly Parameter[]>(
  library: Library,
  name: string,
  parameters: P,
): NativeFunction<P, "void"> {
  const call = library.bind(name, parameters, "i32");
  if (!call) throw new DeviceError(`connect: this MPI library is too old, having no ${name}. ${INSTALL}`);
  return (...values) => {
    const code = call(...values);
    if (code !== 0) throw new DeviceError(`${name} failed with error ${code}`);
  };
}

/** What the library is, if MPICH's handles would crash it. It calls only what takes no handle. */
function foreignName(library: Library): string | undefined {
  const text = new Uint8Array(MAX_LIBRARY_VERSION_STRING), length = new Int32Array(1), major = new Int32Array(1);
  library.bind("MPI_Get_library_version", ["pointer", "pointer"], "i32")?.(text, length);
  const [version] = new TextDecoder().decode(text).split(/[,\n\0]/);
  if (!/MPICH|MVAPICH|Intel\(R\) MPI/.test(version)) return version || "not an MPI library";
  // MPICH can also be built for the interface of the MPI 5 standard.
  library.bind("MPI_Abi_get_version", ["pointer", "pointer"], "i32")?.(major, length);
  return major[0] > 0 ? `${version} for the standard ABI` : undefined;
}

export function findMpich(ffi: Ffi): Library {
  setDefaultVariables(ffi, "libc.so.6", UCX_HANDS_OFF);
  const reasons: string[] = [], foreign: string[] = [];
  for (const name of NAMES) {
    const { library, reason } = ffi.open(name);
    if (!library) {
      reasons.push(reason);
      continue;
    }
    const other = foreignName(library);
    if (other === undefined) return library;
    foreign.push(`${name} is ${other}, whose binary interface is not MPICH's`);
  }
  throw new DeviceError(`connect: ${foreign[0] ?? `MPICH was not found (${reasons[0]})`}. ${INSTALL}`);
}
