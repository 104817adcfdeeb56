// The mutable matrices that factorisations work on. They are all `float64`, so that each loop sees one kind of array.

/** The elements of a routine's operand or result. */
export type Floats = Float32Array | Float64Array;

export const SMALLEST_NORMAL = 2 ** -1022;

/** What is wrong with one matrix. */
export class Defect extends Error {
  constructor(message: "is singular" | "is not positive definite" | "did not converge") {
    super(message);
  }
}

/** From this many elements on, the runtime copies a row faster than a loop does. */
const LONG_ROW = 192;

/** A strided window on some elements. Its blocks and its transpose share them. */
export class Matrix {
  // Fields that are only declared never hold `undefined`, so engines need not check them at each use.
  declare readonly data: Float64Array;
  declare readonly start: number;
  declare readonly rows: number;
  declare readonly columns: number;
  /** The distance to the next row, and to the next column. */
  declare readonly down: number;
  declare readonly across: number;
  /** Whether kernels can work on it. */
  declare readonly inHeap: boolean;

  constructor(
    data: Float64Array,
    start: number,
    rows: number,
    columns: number,
    down: number,
    across: number,
    inHeap = false,
  ) {
    this.data = data, this.start = start | 0, this.rows = rows | 0, this.columns = columns | 0;
    this.down = down | 0, this.across = across | 0, this.inHeap = inHeap;
  }

  /** By default, all that lies below and to the right. */
  block(row: number, column: number, rows = this.rows - row, columns = this.columns - column): Matrix {
    return new Matrix(this.data, this.at(row, column), rows, columns, this.down, this.across, this.inHeap);
  }

  row(row: number, from = 0): Matrix {
    return this.block(row, from, 1);
  }

  get transposed(): Matrix {
    return new Matrix(this.data, this.start, this.columns, this.rows, this.across, this.down, this.inHeap);
  }

  /** With its rows and its columns in reverse. */
  get reversed(): Matrix {
    const { data, rows, columns } = this;
    return new Matrix(data, this.at(rows - 1, columns - 1), rows, columns, -this.down, -this.across);
  }

  /** As one row. */
  get diagonal(): Matrix {
    const length = Math.min(this.rows, this.columns);
    return new Matrix(this.data, this.start, 1, length, 0, this.down + this.across, this.inHeap);
  }

  /** Those of its first row, which must be contiguous. */
  get elements(): Float64Array {
    return this.data.subarray(this.start, this.start + this.columns);
  }

  at(row: number, column: number): number {
    // A plain product of 0 and a negative step is −0, which would make engines index with floats.
    return this.start + Math.imul(row, this.down) + Math.imul(column, this.across) | 0;
  }

  get(row: number, column: number): number {
    return this.data[this.at(row, column)];
  }

  set(row: number, column: number, value: number): void {
    this.data[this.at(row, column)] = value;
  }

  #fillRow(row: number, from: number, value: number): void {
    const { data, across } = this, first = this.at(row, from), length = this.columns - from;
    if (across === 1 && length >= LONG_ROW) data.fill(value, first, first + length);
    else for (let j = 0, p = first; j < length; j++, p += across) data[p] = value;
  }

  fill(value: number): this {
    for (let i = 0; i < this.rows; i++) this.#fillRow(i, 0, value);
    return this;
  }

  /** Zeros all that is above the diagonal. */
  keepLower(): this {
    for (let i = 0; i < this.rows; i++) this.#fillRow(i, i + 1, 0);
    return this;
  }

  copy(source: Matrix): this {
    const { data, rows, columns, across } = this, { data: from, across: step } = source;
    for (let i = 0; i < rows; i++) {
      let p = this.at(i, 0), q = source.at(i, 0);
      if (across === 1 && step === 1) transfer(data, p, from, q, columns);
      else for (let j = 0; j < columns; j++, p += across, q += step) data[p] = from[q];
    }
    return this;
  }

  scale(factor: number): this {
    const { data, rows, columns, across } = this;
    for (let i = 0; i < rows; i++) for (let j = 0, p = this.at(i, 0); j < columns; j++, p += across) data[p] *= factor;
    return this;
  }

  swapRows(a: number, b: number): void {
    const { data, columns, across } = this;
    for (let j = 0, p = this.at(a, 0), q = this.at(b, 0); j < columns; j++, p = p + across | 0, q = q + across | 0) {
      const value = data[p];
      data[p] = data[q];
      data[q] = value;
    }
  }

  /** The largest magnitude, or NaN if there is one. */
  largest(): number {
    const { data, rows, columns, across } = this;
    let largest = 0;
    for (let i = 0; i < rows; i++) {
      for (let j = 0, p = this.at(i, 0); j < columns; j++, p += across) {
        const size = Math.abs(data[p]);
        if (size > largest || size !== size) largest = size;
      }
    }
    return largest;
  }

  /** Scales by a power of two, which is exact, so that squares stay in range. Gives the factor that undoes it. */
  normalize(): number {
    const largest = this.largest();
    if (!(largest < Infinity)) return NaN;
    if (largest === 0 || (largest > 2 ** -20 && largest < 2 ** 20)) return 1;
    const factor = 2 ** Math.max(-1022, Math.min(1022, Math.floor(Math.log2(largest))));
    this.scale(1 / factor);
    return factor;
  }

  /** Takes its elements from `source`, row by row from `at` on. */
  load(source: Floats, at: number): this {
    const { data, rows, columns, across } = this;
    if (across === 1 && this.down === columns) transfer(data, this.start, source, at, rows * columns);
    else {
      for (let i = 0; i < rows; i++, at += columns) {
        const first = this.at(i, 0);
        if (across === 1) transfer(data, first, source, at, columns);
        else for (let j = 0; j < columns; j++) data[first + j * across] = source[at + j];
      }
    }
    return this;
  }

  /** Writes its elements to `target`, row by row from `at` on. */
  save(target: Floats, at: number): void {
    const { data, rows, columns, across } = this;
    if (across === 1 && this.down === columns) return transfer(target, at, data, this.start, rows * columns);
    for (let i = 0; i < rows; i++, at += columns) {
      const first = this.at(i, 0);
      if (across === 1) transfer(target, at, data, first, columns);
      else for (let j = 0; j < columns; j++) target[at + j] = data[first + j * across];
    }
  }
}

/** At most one side is `float32`. The loops look alike, but each sees one pair of types and so compiles well. */
function transfer(target: Floats, to: number, source: Floats, from: number, length: number): void {
  if (source instanceof Float32Array) { for (let i = 0; i < length; i++) target[to + i | 0] = source[from + i | 0]; }
  else if (target instanceof Float32Array) {
    for (let i = 0; i < length; i++) {
      target[to + i | 0] = source[from + i | 0];
    }
  } else if (length < LONG_ROW) { for (let i = 0; i < length; i++) target[to + i | 0] = source[from + i | 0]; }
  else target.set(source.subarray(from, from + length), to);
}
