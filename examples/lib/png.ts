// Grey pictures as PNG files.

import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([word(body.length - 4), body, word(crc32(body))]);
}

/** Writes pixels of shape [height, width], where 0 is black. */
export function writePng(path: string, pixels: lz.NDArray<"uint8">): void {
  // Each row starts with its filter, and 0 is none.
  const [height, width] = pixels.shape, rows = lz.pad(pixels, [[0, 0], [1, 0]]).toTypedArray();
  const header = chunk("IHDR", word(width), word(height), Uint8Array.of(8, 0, 0, 0, 0));
  try {
    writeFileSync(path, Buffer.concat([SIGNATURE, header, chunk("IDAT", deflateSync(rows)), chunk("IEND")]));
  } catch (error) {
    quit(`cannot write ${path}: ${(error as Error).message}`);
  }
}
