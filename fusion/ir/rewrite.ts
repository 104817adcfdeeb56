// Rebuilds expressions with other indices for their loops, or with some parts replaced.

import { atMost, type Atom, combine, div, guard, type Index, indexOf, lookup, Loop, mod } from "./affine.ts";
import { type Expr, expr } from "./expr.ts";
import { intern } from "./intern.ts";

const DERIVE = { div, mod, min: atMost, guard };

export type Bindings = Iterable<readonly [Loop, Index]>;

/** Recursion is safe here: the scheduler bounds the size of a kernel. */
export class Rewriter {
  readonly #bindings: Map<Loop, Index>;
  readonly #renewed = new Map<Loop, Loop>();
  readonly #done = new Map<Expr, Expr>();

  /** `replace` sees every expression after its parts are rebuilt, and may give another. */
  constructor(bindings: Bindings, readonly replace?: (rebuilt: Expr) => Expr) {
    this.#bindings = new Map(bindings);
  }

  #affects(part: { loops: readonly Loop[] }): boolean {
    return this.replace !== undefined || part.loops.some((loop) => this.#bindings.has(loop));
  }

  index(index: Index): Index {
    if (!this.#affects(index)) return index;
    return combine(index.terms.map(([atom]) => this.#atom(atom)), index.terms.map((term) => term[1]), index.offset);
  }

  #atom(atom: Atom): Index {
    if (atom.kind === "loop") return this.#bindings.get(atom) ?? indexOf(atom);
    if (!this.#affects(atom)) return indexOf(atom);
    if (atom.kind !== "lookup") return DERIVE[atom.kind](this.index(atom.of), atom.by);
    const value = this.expr(atom.value), { min, max } = atom;
    return indexOf(intern(`lookup${value.id} ${min} ${max}`, () => lookup(value.loops, min, max, value)));
  }

  expr(source: Expr): Expr {
    if (!this.#affects(source)) return source;
    let result = this.#done.get(source);
    if (result) return result;
    const over = source.over.map((loop) => this.loop(loop));
    const args = source.args.map((arg) => this.expr(arg));
    result = expr({ ...source, over, args, index: source.index && this.index(source.index) });
    result = this.replace?.(result) ?? result;
    this.#done.set(source, result);
    return result;
  }

  /** The loop that takes the place of one whose count may change. Ask before rewriting its body. */
  loop(loop: Loop): Loop {
    if (loop.count.terms.length === 0) return loop;
    const count = this.index(loop.count);
    if (count !== loop.count && !this.#renewed.has(loop)) {
      this.#renewed.set(loop, new Loop(count, loop.mean));
      this.#bindings.set(loop, indexOf(this.#renewed.get(loop)!));
    }
    return this.#renewed.get(loop) ?? loop;
  }
}

export function substitute(source: Expr, bindings: Bindings): Expr {
  return new Rewriter(bindings).expr(source);
}
