// NumPy's .npz: a zip archive of .npy files.

import { LazuliError } from "../../../fusion/errors.ts";
import { checkFlag, describe, fail } from "../../core/check.ts";
import { defineDirect } from "../../core/define.ts";
import {
  blamingFile,
  type Bytes,
  chooseNames,
  defineReader,
  type NamedArrays,
  namedArrays,
  type NamesOption,
} from "../file.ts";
import { fromNpy, toNpy } from "./npy.ts";
import { membersOf, pack, unpack } from "./zip.ts";

/** What the writers of `.npz` files take. */
export interface CompressOption {
  /** Whether to deflate the arrays, which is slow. The default is `false`. */
  readonly compress?: boolean;
}

/** Folders, and what macOS adds to an archive. */
const CLUTTER = /\/$|^__MACOSX\/|(^|\/)\.DS_Store$/;

/** In bytes. The limit is the zip format's. */
const MAX_PATH = 0xffff;

/** The bytes of the .npy files, by the names of their arrays. */
export function openNpz(bytes: Uint8Array, names?: readonly string[]): Map<string, Uint8Array> {
  const members = new Map(
    membersOf(bytes).filter(({ name }) => !CLUTTER.test(name)).map((one) => [one.name.replace(/\.npy$/, ""), one]),
  );
  const chosen = chooseNames(names, [...members.keys()]);
  return new Map(unpack(bytes, chosen.map((name) => members.get(name)!)).map((file, i) => [chosen[i], file]));
}

export function packNpz(files: [string, Uint8Array][], { compress }: CompressOption): Uint8Array<ArrayBuffer> {
  const members = files.map(([name, file]): [string, Uint8Array] => {
    const path = `${name}.npy`, isLost = CLUTTER.test(path) || new TextEncoder().encode(path).length > MAX_PATH;
    return isLost ? fail(LazuliError, `an archive cannot hold the name ${describe(name)}`) : [path, file];
  });
  return pack(members, checkFlag(compress, "compress"));
}

/**
 * The arrays in a `.npz` file, as `numpy.savez` and `savez_compressed` write it. `names` leaves out the others, such as
 * arrays of strings.
 *
 * ```ts
 * import { readNpz, writeNpz } from "lazuli/io";
 *
 * const { w } = readNpz(writeNpz({ w: lz.eye(2), b: lz.zeros([2]) }));
 * w.shape; // [2, 2]
 * ```
 */
export const readNpz: (bytes: Bytes, options?: NamesOption) => NamedArrays = /* @__PURE__ */ defineReader(
  "readNpz",
  ["names"],
  (bytes, { names }: NamesOption) => {
    const files = openNpz(bytes, names), hint = files.size > 1 ? " (the option { names } can leave it out)" : "";
    return Object.fromEntries(
      Array.from(files, ([name, file]) => [name, blamingFile(`array ${describe(name)}${hint}`, () => fromNpy(file))]),
    );
  },
);

/**
 * A `.npz` file, for `numpy.load`. Sparse arrays are written in full.
 *
 * ```ts
 * import { writeNpz } from "lazuli/io";
 *
 * writeNpz({ w: lz.eye(100), b: lz.zeros([100]) }, { compress: true });
 * ```
 */
export const writeNpz: <T extends { readonly [K in keyof T]: NamedArrays[string] }>(
  arrays: T,
  options?: CompressOption,
) => Uint8Array<ArrayBuffer> = /* @__PURE__ */ defineDirect(
  "writeNpz",
  1,
  ["compress"],
  (arrays: unknown, options: CompressOption) =>
    packNpz(namedArrays(arrays).map(([name, x]) => [name, toNpy(x)]), options),
);
