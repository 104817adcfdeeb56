// Equal indices and expressions are one object, so that comparing and sharing them is free.

let table = new Map<string, unknown>();
let lastId = 0;

export function nextId(): number {
  return ++lastId;
}

export function intern<T>(key: string, make: () => T): T {
  let value = table.get(key) as T | undefined;
  if (value === undefined) table.set(key, value = make());
  return value;
}

export function interned<T>(key: string): T | undefined {
  return table.get(key) as T | undefined;
}

/** Empties the table, so that it holds one plan at most. Older objects stay valid, but are no longer shared. */
export function forgetInterned(): void {
  table = new Map();
}
