// A matrix product, tiled in workgroup memory and registers. Each of 16 × 16 threads holds 4 or 8 rows and columns.

import { range } from "../../fusion/shape.ts";
import type { Bindings } from "./bindings.ts";

/** The rows and columns that a workgroup spans with one vector for each thread. */
export const SPAN = 64;

const SIZES = ["rows", "columns", "terms", "share", "batches", "groups"];

export interface ProductShape {
  readonly type: string;
  /** Each thread's vectors down and across. */
  readonly vectors: readonly [number, number];
  readonly byTerms: readonly [boolean, boolean];
  /** The text of the rows, columns, terms, terms in a split, batches in a split, and workgroups. */
  readonly sizes: readonly string[];
  readonly bindings: Bindings;
}

/** The entry point. It calls `left`, `right` and `finish`. */
export function productMain({ type, vectors, byTerms, sizes, bindings }: ProductShape): string {
  const [down, across] = vectors, depth = down + across > 2 ? 8 : 16, vector = `vec4<${type}>`;
  const sums = range(4 * down).flatMap((i) => range(across).map((j) => ({ i, j, name: `s${i}_${j}` })));
  // One more vector in each line keeps threads that write down the tile out of each other's memory banks.
  const tile = (name: string, count: number) =>
    `var<workgroup> ${name}Tile: array<array<${vector}, ${16 * count + 1}>, ${depth}>;`;

  /** Neighbouring threads read neighbouring elements, whichever way the operand lies. */
  function fill(name: string, side: number, first: string, length: string): string {
    const width = 16 * vectors[side],
      [k, at] = byTerms[side] ? [`cell % ${depth}`, `cell / ${depth}`] : [`cell / ${width}`, `cell % ${width}`];
    const lanes = range(4).map((lane) =>
      `${name}(batch, min(${first} + 4 * at + ${lane}, ${length} - 1), min(start + k, end - 1))`
    );
    return `for (var cell = thread; cell < ${width * depth}; cell += 256) {
      let k = ${k};
      let at = ${at};
      ${name}Tile[k][at] = select(${vector}(), vec4(${lanes.join(", ")}), start + k < end);
    }`;
  }

  return `${tile("left", down)}
${tile("right", across)}
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) local: u32) {
  ${SIZES.map((name, i) => `let ${name} = ${sizes[i]};`).join("\n  ")}
  let group = i32(id.y * grid.x + id.x);
  if (group >= groups) { return; }
  let thread = i32(local);
  let wide = (columns + ${SPAN * across - 1}) / ${SPAN * across};
  let high = (rows + ${SPAN * down - 1}) / ${SPAN * down};
  let batch = group / wide / high;
  let top = group / wide % high * ${SPAN * down};
  let edge = group % wide * ${SPAN * across};
  let first = batch / batches * share;
  let end = min(first + share, terms);
  ${sums.map(({ name }) => `var ${name} = ${vector}();`).join(" ")}
  var start = first;
  for (; start < end; start += ${depth}) {
    ${fill("left", 0, "top", "rows")}
    ${fill("right", 1, "edge", "columns")}
    workgroupBarrier();
    for (var k = 0; k < ${depth}; k++) {
      ${range(down).map((i) => `let x${i} = leftTile[k][thread / 16 + ${16 * i}];`).join(" ")}
      ${range(across).map((j) => `let y${j} = rightTile[k][thread % 16 + ${16 * j}];`).join(" ")}
      ${sums.map(({ i, j, name }) => `${name} += x${i >> 2}[${i & 3}] * y${j};`).join(" ")}
    }
    workgroupBarrier();
  }
  ${bindings.loopCheck("start", "end").join("")}
  var sums = array(${sums.map(({ name }) => name).join(", ")});
  for (var cell = 0; cell < ${sums.length}; cell++) {
    let row = top + cell / ${4 * across} * ${SPAN} + thread / 16 * 4 + cell / ${across} % 4;
    let column = edge + cell % ${across} * ${SPAN} + thread % 16 * 4;
    for (var lane = 0; lane < 4; lane++) {
      if (row < rows && column + lane < columns) { finish(batch, row, column + lane, sums[cell][lane]); }
    }
  }
}`;
}
