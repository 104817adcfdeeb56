// The format of SVMlight and LIBSVM: lines of `label [qid:query] index:value index:value … [# comment]`.

import type { DType } from "../../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../../fusion/errors.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { checkDType, checkFlag, checkInteger, fail } from "../../core/check.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { array, ones } from "../../ops/create.ts";
import { fromCsr } from "../../sparse/create.ts";
import { type Bytes, defineReader, keepingName, malformed, refuseEmpty } from "../file.ts";
import { COMMA, Scanner } from "./scanner.ts";
import { type DTypeOption, grown, Values } from "./values.ts";

/** The contents of an svmlight file. */
export interface Samples<D extends DType = DType, L extends DType = DType> {
  /** A row for each sample. */
  readonly x: NDArray<D>;
  /** A label for each sample or, with several, a matrix that has 1 in the column of each of its labels. */
  readonly y: NDArray<L>;
  /** Each sample's query, if the file is for ranking. It is 0 where a line has none. */
  readonly qid?: NDArray<"int64">;
}

/** The options of `readSvmlight`. `dtype` is that of `x`, by default `float64`. */
export interface SvmlightOptions<D extends DType, L extends DType> extends DTypeOption<D> {
  /** The dtype of `y`. The default is `float64`. */
  readonly labelDtype?: L;
  /** Whether each line starts with a list of classes, such as `0,3`. */
  readonly multilabel?: boolean;
  /** Whether the first column has index 0, not 1. The default is whether an index 0 occurs. */
  readonly zeroBased?: boolean;
  /** How many columns `x` has. The default follows the largest index. */
  readonly columns?: number;
  /** How many columns `y` has, with `multilabel`. The default follows the largest class. */
  readonly classes?: number;
}

const HASH = 35, COLON = 58, Q = 113, I = 105, D = 100;

/** Rows of distinct indices. */
class Rows {
  #indptr: Int32Array = new Int32Array(64);
  #indices: Int32Array = new Int32Array(64);
  #count = 0;
  #last = -1;
  #isSorted = true;
  rows = 0;
  largest = -1;
  /** Where the largest index is, and where the first 0 is. */
  largestLine = 0;
  zeroLine = 0;

  constructor(readonly scanner: Scanner, readonly what: string) {}

  push(index: number): void {
    if (index > this.largest) {
      if (index > MAX_LENGTH) this.scanner.refuse(`${this.what} ${index} is past the limit of ${MAX_LENGTH}`);
      this.largest = index;
      this.largestLine = this.scanner.line;
    }
    if (index === 0) this.zeroLine ||= this.scanner.line;
    if (index <= this.#last) this.#isSorted = false;
    if (this.#count === this.#indices.length) this.#indices = grown(this.#indices, "int32", this.scanner);
    this.#indices[this.#count++] = this.#last = index;
  }

  endRow(): void {
    if (!this.#isSorted) {
      const sorted = this.#indices.slice(this.#indptr[this.rows], this.#count).sort();
      const twice = sorted.find((index, i) => index === sorted[i + 1]);
      if (twice !== undefined) this.scanner.refuse(`${this.what} ${twice} appears twice`);
    }
    if (++this.rows === this.#indptr.length) this.#indptr = grown(this.#indptr, "int32", this.scanner);
    this.#indptr[this.rows] = this.#count;
    this.#isSorted = true;
    this.#last = -1;
  }

  /** The parts of a matrix whose first column has index `base`. */
  finish(base: number, width: number | undefined): { shape: number[]; indptr: Int32Array; indices: Int32Array } {
    const needed = Math.max(0, this.largest + 1 - base), indices = this.#indices.subarray(0, this.#count);
    if (base > 0 && this.zeroLine) malformed(`line ${this.zeroLine}`, "there is an index 0, but zeroBased is false");
    if (needed > Math.min(width ?? Infinity, MAX_LENGTH)) {
      malformed(`line ${this.largestLine}`, `${this.what} ${this.largest} is past ${width ?? MAX_LENGTH} columns`);
    }
    if (base > 0) { for (let i = 0; i < indices.length; i++) indices[i]--; }
    return { shape: [this.rows, width ?? needed], indptr: this.#indptr.subarray(0, this.rows + 1), indices };
  }
}

function readClasses(scanner: Scanner, classes: Rows): void {
  if (!scanner.isAtPair) {
    do {
      const label = scanner.number("a class");
      if (!Number.isInteger(label) || label < 0) scanner.expected("classes that are whole numbers from 0 up");
      classes.push(label + 0);
    } while (scanner.take(COMMA) && !scanner.isAtBreak);
    if (!scanner.isAtBreak) scanner.expected("a list of classes");
  }
  classes.endRow();
}

function readLabel(scanner: Scanner, labels: Values): void {
  const label = scanner.number("a label");
  if (!scanner.isAtBreak) {
    const isList = scanner.isAtPair || scanner.take(COMMA);
    scanner.expected("a label", isList ? ". If a line may have several or none, pass { multilabel: true }." : "");
  }
  labels.push(label);
}

function readQuery(scanner: Scanner, queries: Values, row: number): void {
  const isPresent = scanner.hasWord() && scanner.take(Q);
  if (isPresent && !(scanner.take(I) && scanner.take(D) && scanner.take(COLON))) scanner.expected("index:value");
  if (!isPresent && queries.count === 0) return;
  while (queries.count < row) queries.push(0);
  queries.push(isPresent ? scanner.value("a query number") : 0);
}

function readFeatures(scanner: Scanner, features: Rows, values: Values): void {
  while (scanner.hasWord()) {
    const index = scanner.index();
    if (index < 0 || !scanner.take(COLON)) scanner.expected("index:value");
    features.push(index);
    values.push(scanner.value("index:value"));
  }
  features.endRow();
}

function read(bytes: Uint8Array, options: SvmlightOptions<DType, DType>): Samples {
  const [dtype, labelDtype] = [options.dtype, options.labelDtype].map((dtype) => checkDType(dtype ?? "float64"));
  const [width, classCount] = (["columns", "classes"] as const).map((name) =>
    options[name] === undefined ? undefined : checkInteger(options[name], name, 0, ShapeError)
  );
  const multilabel = checkFlag(options.multilabel, "multilabel"), scanner = new Scanner(bytes, HASH);
  if (classCount !== undefined && !multilabel) fail(LazuliError, "the option classes needs { multilabel: true }");
  const features = new Rows(scanner, "index"), classes = new Rows(scanner, "class");
  const values = new Values(dtype, scanner), labels = new Values(labelDtype, scanner, { option: "labelDtype" });
  const queries = new Values("int64", scanner, { option: "" });
  refuseEmpty(bytes);
  scanner.findWord();
  // scikit-learn can say so in its opening comment.
  const opening = new TextDecoder().decode(bytes.subarray(0, Math.min(scanner.at, 1024)));
  while (scanner.findWord()) {
    if (multilabel) readClasses(scanner, classes);
    else readLabel(scanner, labels);
    readQuery(scanner, queries, features.rows);
    readFeatures(scanner, features, values);
  }
  const seemsZeroBased = features.zeroLine > 0 || opening.includes("# Column indices are zero-based");
  const x = features.finish(checkFlag(options.zeroBased, "zeroBased", seemsZeroBased) ? 0 : 1, width);
  const y = classes.finish(0, classCount);
  return keepingName(() => ({
    x: fromCsr({ ...x, ...values.parts }),
    y: multilabel
      ? fromCsr({ ...y, values: ones([y.indices.length], { dtype: labelDtype }) })
      : array(labels.all, { dtype: labelDtype }),
    ...queries.count > 0 ? { qid: array(queries.all as BigInt64Array) } : {},
  }));
}

/**
 * The samples in an svmlight or LIBSVM file. `x` is sparse. Give `columns` and `zeroBased` to files that must agree,
 * such as a training and a test set.
 *
 * ```ts
 * import { readSvmlight } from "lazuli/io";
 *
 * const { x, y } = readSvmlight(new TextEncoder().encode("+1 1:0.5 3:2\n-1 2:7\n"));
 * [x.shape, y.toArray()]; // [[2, 3], [1, -1]]
 * ```
 */
export const readSvmlight: <D extends DType = "float64", L extends DType = "float64">(
  bytes: Bytes,
  options?: SvmlightOptions<D, L>,
) => Samples<NoInfer<D>, NoInfer<L>> = /* @__PURE__ */ defineReader(
  "readSvmlight",
  ["dtype", "labelDtype", "multilabel", "zeroBased", "columns", "classes"],
  read,
);
