/** A sum or a product that takes its terms in the order of a vector loop, and so has the same bits. */
export class LaneSum {
  readonly #lanes: Float32Array | Float64Array;
  #width: number;

  constructor(readonly isProduct: boolean, isSingle: boolean, width: number, readonly count: number) {
    this.#lanes = new (isSingle ? Float32Array : Float64Array)(this.#width = width).fill(Number(isProduct));
  }

  #take(lane: number, term: number): void {
    this.#lanes[lane] = this.isProduct ? this.#lanes[lane] * term : this.#lanes[lane] + term;
  }

  #narrow(width: number): void {
    while (this.#width > width) {
      this.#width /= 2;
      for (let lane = 0; lane < this.#width; lane++) this.#take(lane, this.#lanes[lane + this.#width]);
    }
  }

  add(index: number, term: number): void {
    while (index % this.#width === 0 && index + this.#width > this.count && this.#width > 1) {
      this.#narrow(this.#width > 4 ? 4 : 1);
    }
    this.#take(index % this.#width, term);
  }

  total(): number {
    this.#narrow(1);
    return this.#lanes[0];
  }
}
