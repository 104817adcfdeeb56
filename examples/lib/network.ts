// What the networks on images have in common.

import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";
import type { Samples } from "./idx.ts";

export type Floats = lz.NDArray<"float32">;
export type Bytes = lz.NDArray<"uint8">;
export type Layer = { w: Floats; b: Floats };

/** So many test images at a time, which bounds the memory for a convolution's activations. */
const TEST_BATCH = 500;

/** Weights of variance `gain` / inputs, where the last axis is the outputs. A gain of 2 suits ReLU. */
export function layer(key: lz.random.Key, shape: number[], gain = 2): Layer {
  const inputs = shape.slice(0, -1).reduce((a, b) => a * b);
  return { w: lz.f32.random.normal(key, shape, { std: Math.sqrt(gain / inputs) }), b: lz.f32.zeros(shape.slice(-1)) };
}

/** Pixels from 0 to 1. */
export function toUnit(images: Bytes): Floats {
  return images.pipe(lz.astype("float32"), lz.multiply(1 / 255));
}

/** For a network whose layers would leave nothing of a smaller image. */
export function requireSide({ shape: [, height, width] }: Bytes, side: number): void {
  if (Math.min(height, width) < side) quit(`the images are ${height}×${width}, but must be at least ${side}×${side}`);
}

/** A line that says how often the highest score is the label's. */
export function testAccuracy(scores: (images: Bytes) => Floats, { images, labels }: Samples): string {
  let right = 0;
  for (let start = 0; start < labels.size; start += TEST_BATCH) {
    const part = (x: Bytes) => lz.slice(x, [[start, Math.min(start + TEST_BATCH, labels.size)]]);
    right += scores(part(images)).pipe(lz.argmax({ axis: 1 }), lz.equal(part(labels)), lz.sum).item();
  }
  return `Test accuracy: ${(100 * right / labels.size).toFixed(2)}% of ${labels.size} images`;
}
