// A growing list of numbers that were read from text, each stored exactly or rounded once.

import { newArray } from "../../../cpu/memory/system.ts";
import { copyInto, type DType, DTYPES, type TypedArray, type TypedArrays } from "../../../fusion/dtype.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { describe } from "../../core/check.ts";
import { breakTie, isTie, toBigInt } from "./decimal.ts";

/** What the readers of text take. */
export interface DTypeOption<D extends DType> {
  /** Floats are rounded once, from the digits. A value that an integer dtype cannot hold is an error. */
  readonly dtype?: D;
}

/** Where a number came from. */
export interface Source {
  /** The last number, as JS spells it. */
  digits(): string;
  refuse(cause: string): never;
}

/** A copy of `array` with twice the room. */
export function grown<D extends DType>(array: TypedArrays[D], dtype: D, source: Source): TypedArrays[D] {
  if (array.length >= MAX_LENGTH) source.refuse(`there are more numbers than the limit of ${MAX_LENGTH}`);
  const larger = newArray(dtype, Math.min(MAX_LENGTH, Math.max(64, 2 * array.length)));
  copyInto(larger, array);
  return larger as TypedArrays[D];
}

export class Values {
  count = 0;
  array: TypedArray;
  /** `array`, if it is of doubles: most are, and their stores then see one type. */
  #doubles: Float64Array;
  readonly #advice: string;

  /** `option` is the one that chose the dtype, or "" if none can. */
  constructor(readonly dtype: DType, readonly source: Source, { capacity = 0, option = "dtype" } = {}) {
    this.#advice = option && ` Pass { ${option}: "float64" } to read it.`;
    this.array = newArray(dtype, capacity);
    this.#doubles = dtype === "float64" ? this.array as Float64Array : new Float64Array(0);
  }

  /** Adds the source's last number, given the double nearest to it. */
  push(value: number): void {
    if (!this.tryPush(value)) this.array[this.count++] = this.#fromDigits(value);
  }

  /** The same, unless the digits must decide what is stored. It makes room in either case. */
  tryPush(value: number): boolean {
    if (this.count >= this.#doubles.length) return this.#tryConverted(value);
    this.#doubles[this.count++] = value;
    return true;
  }

  #tryConverted(value: number): boolean {
    const { dtype } = this;
    if (this.count === this.array.length) {
      this.array = grown(this.array, dtype, this.source);
      if (dtype === "float64") this.#doubles = this.array as Float64Array;
    }
    if (dtype === "float64") this.#doubles[this.count] = value;
    else if (dtype === "float32") {
      if (isTie(value)) return false;
      (this.array as Float32Array)[this.count] = value;
    } else if (!Number.isSafeInteger(value)) return false;
    else if (dtype === "int64") {
      (this.array as BigInt64Array)[this.count] = (value | 0) === value ? BigInt(value | 0) : BigInt(value);
    } else if (value >= DTYPES[dtype].min && value <= DTYPES[dtype].max) this.array[this.count] = value;
    else return false;
    this.count++;
    return true;
  }

  #fromDigits(value: number): number | bigint {
    const { dtype, source } = this, { min, max } = DTYPES[dtype], digits = source.digits();
    if (dtype === "float32") return breakTie(value, digits);
    const exact = dtype === "int64" && Number.isInteger(value) && Math.abs(value) <= 2 ** 63
      ? toBigInt(digits)
      : undefined;
    if (exact !== undefined && exact >= min && exact <= max) return exact;
    return source.refuse(`${describe(digits)} does not fit ${dtype}.${this.#advice}`);
  }

  /** The numbers so far, not copied. */
  get all(): TypedArray {
    return this.array.subarray(0, this.count);
  }

  /** The same for `fromCoo` and `fromCsr`, which save a copy if they need not be told the dtype. */
  get parts(): { values: TypedArray; dtype?: DType } {
    return { values: this.all, dtype: this.dtype === "bool" ? "bool" : undefined };
  }
}
