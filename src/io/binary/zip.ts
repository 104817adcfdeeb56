// Zip archives through fflate, with the checks that it leaves to its caller.

import { checkAvailable } from "../../../cpu/memory/system.ts";
import { LazuliError } from "../../../fusion/errors.ts";
import { describe } from "../../core/check.ts";
import { fflate } from "../deps.ts";
import { malformed, refuseOtherKinds, startsWith } from "../file.ts";
import { viewOfBytes } from "./elements.ts";

export interface Member {
  readonly name: string;
  /** Once it is unpacked. */
  readonly size: number;
  readonly checksum: number;
}

const END = 0x06054b50, ZIP64_LOCATOR = 0x07064b50, DIRECTORY_ENTRY = 0x02014b50;
const STORED = 0, DEFLATED = 8;

function guarded<T>(bytes: Uint8Array, body: () => T): T {
  try {
    return body();
  } catch (error) {
    if (error instanceof LazuliError) throw error;
    if (startsWith(bytes, "PK")) {
      malformed(
        `offsets 0 to ${bytes.length}`,
        `the zip archive is cut short or damaged (${(error as Error).message})`,
      );
    }
    refuseOtherKinds(bytes);
    malformed("offset 0", "this is not a zip archive, as a .npz file is");
  }
}

/** Each member's CRC-32, from the central directory. fflate neither checks nor reports them. */
function storedChecksums(bytes: Uint8Array): number[] {
  const view = viewOfBytes(bytes), word = (at: number) => view.getUint32(at, true), checksums = [];
  let end = bytes.length - 22;
  while (word(end) !== END) end--;
  const isZip64 = end >= 20 && word(end - 20) === ZIP64_LOCATOR;
  let at = isZip64 ? Number(view.getBigUint64(Number(view.getBigUint64(end - 12, true)) + 48, true)) : word(end + 16);
  while (word(at) === DIRECTORY_ENTRY) {
    checksums.push(word(at + 16));
    at += 46 + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
  }
  return checksums;
}

function checksumOf(data: Uint8Array): number {
  const stream = new fflate.ZipPassThrough("");
  stream.ondata = () => {};
  stream.push(data, true);
  return stream.crc >>> 0;
}

/** Lists an archive, and unpacks nothing. */
export function membersOf(bytes: Uint8Array): Member[] {
  return guarded(bytes, () => {
    const checksums = storedChecksums(bytes), members = new Map<string, Member>();
    let packed = 0;
    fflate.unzipSync(bytes, {
      filter({ name, size, originalSize, compression }) {
        if (compression !== STORED && compression !== DEFLATED) {
          malformed(describe(name), `cannot unpack zip method ${compression}: pack the archive again with deflate`);
        }
        // Members that share their data are how a zip bomb passes deflate's ratio of 1032 to 1.
        if ((packed += size) > bytes.length) malformed(describe(name), "the members claim more than the archive holds");
        if (members.has(name)) malformed(describe(name), "the archive has two members of this name");
        members.set(name, { name, size: originalSize, checksum: checksums[members.size] });
        return false;
      },
    });
    if (members.size !== checksums.length) throw new Error("its directory is incomplete");
    return [...members.values()];
  });
}

/** The contents of each of `members`. */
export function unpack(bytes: Uint8Array, members: readonly Member[]): Uint8Array[] {
  checkAvailable(members.reduce((sum, { size }) => sum + size, 0));
  const names = new Set(members.map(({ name }) => name));
  const files = guarded(bytes, () => fflate.unzipSync(bytes, { filter: ({ name }) => names.has(name) }));
  return members.map(({ name, checksum }) =>
    checksumOf(files[name]) === checksum
      ? files[name]
      : malformed(describe(name), "the data is damaged: its checksum is wrong")
  );
}

/** The date is fixed, so that equal contents give equal bytes. */
export function pack(files: [string, Uint8Array][], compress: boolean): Uint8Array<ArrayBuffer> {
  return fflate.zipSync(Object.fromEntries(files), { level: compress ? 6 : 0, mtime: new Date(1980, 0, 2) });
}
