// Plans a kernel around BLAS. Stored operands are read where they lie, and others are computed into scratch a block at
// a time. The product goes to the kernel's own result if it can, where the rest of the kernel then runs in place.

import { DTYPES, isFloat } from "../../fusion/dtype.ts";
import { extentsOf, fixed, type Index, indexOf, Loop, plus, positionIn, tripsOf } from "../../fusion/ir/affine.ts";
import {
  apply,
  contiguousLoads,
  convert,
  type Expr,
  expressionsIn,
  load,
  newSlot,
  position,
  type Slot,
} from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { Partials } from "../../fusion/loops/partials.ts";
import type { Phase } from "../../fusion/loops/program.ts";
import { isSymmetric, replacing, sidesOf } from "../../fusion/loops/sides.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { nestOf, partsOf } from "../../fusion/plan/steps.ts";
import { plainPhase } from "../loops/plain.ts";
import type { NativeCall, NativeProducts } from "../loops/target.ts";
import { type Blas, callOf } from "./calls.ts";
import { type Strided, stridedOf } from "./strided.ts";

/** Fewer multiply-adds than this, or a side that is shorter, and our own tiles are as quick. */
const LEAST = { terms: 2 ** 17, side: 8 };
/** A copy must be multiplied by this many rows or columns of the other operand to pay for itself. */
const LEAST_REUSE = 32;
const BLOCK_BYTES = 2 ** 25;
const MAX_BLOCKS = 64;
/** BLAS adds in the product's dtype. Few `float32` results of more terms than this add their blocks in `float64`. */
const NARROW = { terms: 2 ** 14, results: 2 ** 15 };

type Loops = readonly Loop[];

/** The kernel's loops by their part in the product. */
interface Frame {
  readonly batch: Loops;
  readonly rows: Loops;
  readonly columns: Loops;
  readonly terms: Loops;
}

/** Where the sums go, and how the rest of the kernel reads them. */
interface Destination {
  readonly slot: Slot;
  at(block: number): Index;
  readonly value: Expr;
}

function inPlace(operand: Expr, batch: Loops, rows: Loops, columns: Loops): Strided | undefined {
  return operand.kind === "load" ? stridedOf(operand.slot!, operand.index!, batch, rows, columns) : undefined;
}

/** The frame's loops for each block of `cut`, and what rewrites expressions to match. No block has a single step. */
function blocksOf(frame: Frame, cut: Loop, wanted: number): { frame: Frame; rewriter: Rewriter }[] {
  const count = Math.max(1, Math.min(wanted, MAX_BLOCKS, cut.extent >> 1));
  return Array.from({ length: count }, (_, i) => {
    const [start, end] = [i, i + 1].map((edge) => Math.floor(edge * cut.extent / count)), piece = new Loop(end - start);
    const own = (loops: Loops) => loops.map((loop) => loop === cut ? piece : loop),
      { batch, rows, columns, terms } = frame;
    return {
      frame: { batch: own(batch), rows: own(rows), columns: own(columns), terms: own(terms) },
      rewriter: new Rewriter([[cut, plus(indexOf(piece), start)]]),
    };
  });
}

function destinationOf(nest: Nest, product: Expr, frame: Frame, isHalf: boolean, copies: number): Destination {
  const { batch, rows, columns } = frame, { dtype } = product;
  const read = expressionsIn(partsOf(nest.sinks)).map(({ slot }) => slot);
  const fits = ({ slot, at }: Nest["sinks"][number]) =>
    slot.dtype === dtype && !read.includes(slot) && stridedOf(slot, at, batch, rows, columns);
  const own = !isHalf && copies === 1 && nest.sinks.find(fits);
  if (own) return { slot: own.slot, at: () => own.at, value: load(own.slot, own.at) };

  const partials = new Partials(copies, tripsOf(nest.loops), dtype),
    place = positionIn([...batch, ...rows, ...columns]);
  const sumAt = (index: Index) => convert(partials.total("add", index), dtype);
  const isUpper = apply("lessEqual", position(positionIn(rows)), position(positionIn(columns)));
  const value = isHalf
    ? apply("select", isUpper, sumAt(place), sumAt(positionIn([...batch, ...columns, ...rows])))
    : sumAt(place);
  return { slot: partials.slot, at: (block) => partials.at(fixed(block % copies), place), value };
}

/** Scratch that holds one block of an operand at a time. */
class Copy {
  #slot: Slot | undefined;
  #held: Expr | undefined;
  #matrix!: Strided;

  /** Blocks differ in length by one step at most, so `spare` more elements than the first has are enough. */
  constructor(readonly steps: (Phase | NativeCall)[], readonly spare: number) {}

  of(value: Expr, allBatch: Loops, rows: Loops, columns: Loops): Strided {
    if (value === this.#held) return this.#matrix;
    const isByRows = contiguousLoads([value], columns.at(-1)!) >= contiguousLoads([value], rows.at(-1)!);
    const batch = allBatch.filter((loop) => value.loops.includes(loop));
    const loops = [...batch, ...isByRows ? [...rows, ...columns] : [...columns, ...rows]], at = positionIn(loops);
    const slot = this.#slot ??= newSlot("shared", value.dtype, tripsOf(loops) + this.spare);
    this.steps.push(plainPhase(nestOf(loops, [{ slot, at, value }])));
    this.#held = value;
    return this.#matrix = stridedOf(slot, at, allBatch, rows, columns)!;
  }
}

function plan(blas: Blas, nest: Nest, product: Expr, threads: number): (Phase | NativeCall)[] | undefined {
  const { dtype, over: terms } = product, { batch, sides } = sidesOf(nest.loops, product);
  const [{ operand: left, loops: rows }, { operand: right, loops: columns }] = sides;
  const frame = { batch, rows, columns, terms }, [m, n, k] = [rows, columns, terms].map(tripsOf);
  if (!isFloat(dtype) || terms[0].isRagged || m * n * k < LEAST.terms || Math.min(m, n, k) < LEAST.side) return;
  const isHalf = isSymmetric(sides);
  const copiesLeft = !inPlace(left, batch, rows, terms),
    copiesRight = !isHalf && !inPlace(right, batch, terms, columns);
  if ((copiesLeft && n < LEAST_REUSE) || (copiesRight && m < LEAST_REUSE)) return;

  const copied = tripsOf(batch) * k * ((copiesLeft ? m : 0) + (copiesRight ? n : 0));
  const mayDrift = dtype === "float32" && k > NARROW.terms && tripsOf(nest.loops) <= NARROW.results;
  const cuttable = mayDrift || isHalf ? [terms] : [batch, terms, copiesLeft ? rows : [], copiesRight ? columns : []];
  const [cut] = cuttable.reduce((a, b) => tripsOf(b) > tripsOf(a) ? b : a);
  const wanted = Math.ceil(Math.max(copied * DTYPES[dtype].bytes / BLOCK_BYTES, mayDrift ? k / NARROW.terms : 1));
  const blocks = blocksOf(frame, cut, wanted);
  // Our own tiles need no scratch to speak of.
  if (blocks.length * 8 < wanted) return;

  const sums = destinationOf(nest, product, frame, isHalf, mayDrift ? blocks.length : 1);
  const steps: (Phase | NativeCall)[] = [], spare = blocks.length > 1 ? Math.ceil(copied / cut.extent) : 0;
  const [ofLeft, ofRight] = [new Copy(steps, spare), new Copy(steps, spare)];
  blocks.forEach(({ frame: { batch, rows, columns, terms: own }, rewriter }, i) => {
    const matrixOf = (operand: Expr, copy: Copy | false, down: Loops, across: Loops) =>
      copy
        ? copy.of(rewriter.expr(operand), batch, down, across)
        : inPlace(rewriter.expr(operand), batch, down, across)!;
    const a = matrixOf(left, copiesLeft && ofLeft, rows, own);
    const b = isHalf ? undefined : matrixOf(right, copiesRight && ofRight, own, columns);
    const c = stridedOf(sums.slot, rewriter.index(sums.at(i)), batch, rows, columns)!;
    const adds = i > 0 && terms.includes(cut) && !mayDrift;
    const sizes = [tripsOf(rows), tripsOf(columns), tripsOf(own)] as const;
    steps.push(callOf(blas, { batch: extentsOf(batch), sizes, a, b, c, adds }, threads));
  });
  const sinks = replacing(nest, product, sums.value).filter(({ slot, value }) =>
    slot !== sums.slot || value !== sums.value
  );
  return sinks.length > 0 ? [...steps, plainPhase({ loops: nest.loops, sinks })] : steps;
}

export function productsBy(blas: Blas): NativeProducts {
  return (nest, product, threads) => plan(blas, nest, product, threads);
}
