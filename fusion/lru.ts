/** A map that forgets its least recently used entries once their weights pass a limit. */
export class Lru<K, V> {
  readonly #entries = new Map<K, { value: V; weight: number }>();
  #weight = 0;

  constructor(readonly limit: number) {}

  get(key: K): V | undefined {
    const entry = this.#entries.get(key);
    // Reordering costs more than the look-up, and matters only once the cache is filling up.
    if (entry && this.#weight * 2 > this.limit) {
      this.#entries.delete(key);
      this.#entries.set(key, entry);
    }
    return entry?.value;
  }

  set(key: K, value: V, weight = 1): V {
    this.#forget(key);
    if (weight > this.limit) return value;
    this.#entries.set(key, { value, weight });
    this.#weight += weight;
    while (this.#weight > this.limit) this.#forget(this.#entries.keys().next().value as K);
    return value;
  }

  #forget(key: K): void {
    this.#weight -= this.#entries.get(key)?.weight ?? 0;
    this.#entries.delete(key);
  }
}
