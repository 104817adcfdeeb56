// Parses a formula, by Python's grammar, into steps for a stack. Only nesting recurses, and that has a limit.

import { LazuliError } from "../../fusion/errors.ts";
import { describe } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { type Callable, callPlain, checkOperand, elementwise, integer, plain, Real } from "./numbers.ts";
import { ELLIPSIS, Span, subscript } from "./subscript.ts";
import { located, type Token, tokensOf } from "./tokens.ts";
import { COMPARISON, POWER, PREFIX, vocabulary } from "./vocabulary.ts";

/** Replaces the last `count` values on the stack by one. */
export interface Step {
  readonly count: number;
  /** Where in the formula an error points. */
  readonly at: number;
  readonly run: (operands: unknown[], holes: readonly unknown[]) => unknown;
}

/** As Python's. */
const MAX_DEPTH = 200;
/** Engines limit the arguments of a call. */
const MAX_ITEMS = 10_000;

const INTEGER = /^(?:0x[\da-f]+|0o[0-7]+|0b[01]+|0+|[1-9]\d*)$/i,
  FLOAT = /^(?=.*[.e])(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

function hintFor(text: string): string {
  if (/^(?:and|or|not|&&|\|\||!)$/.test(text)) return ": use &, | and ~, with each comparison in parentheses";
  return text === "if" || text === "?" ? ": use where(condition, a, b)" : "";
}

export function parse(parts: readonly string[]): Step[] {
  return new Parser(parts).formula();
}

class Parser {
  readonly #words = vocabulary();
  readonly #tokens: Token[];
  readonly #steps: Step[] = [];
  #next = 0;
  #holes = 0;
  #depth = 0;

  constructor(readonly parts: readonly string[]) {
    this.#tokens = tokensOf(parts);
  }

  formula(): Step[] {
    this.#expression();
    if (this.#token.kind !== "end") this.#expected("an operator");
    return this.#steps;
  }

  get #token(): Token {
    return this.#tokens[this.#next];
  }

  #fail({ at }: Token, message: string): never {
    throw located(new LazuliError(message), this.parts, at);
  }

  #expected(what: string): never {
    const { kind, text } = this.#token;
    this.#fail(
      this.#token,
      `expected ${what}, but found ${kind === "end" ? "the end" : describe(text)}${hintFor(text)}`,
    );
  }

  #accept(symbol: string): boolean {
    if (this.#token.text !== symbol) return false;
    this.#next++;
    return true;
  }

  #emit({ at }: Token, count: number, run: Step["run"]): void {
    this.#steps.push({ count, at, run });
  }

  #constant(token: Token, value: unknown): void {
    this.#emit(token, 0, () => value);
  }

  #operator(token: Token, count: number, f: Callable): void {
    const apply = this.#words.elementwise.has(f) ? elementwise : callPlain;
    this.#emit(token, count, (operands) => apply(f, operands.map(checkOperand)));
  }

  /** Operands joined by operators of level `least` or higher. */
  #expression(least = COMPARISON): void {
    if (++this.#depth > MAX_DEPTH) this.#fail(this.#token, `the formula nests more than ${MAX_DEPTH} levels deep`);
    this.#prefixed();
    for (let last = 0;;) {
      const token = this.#token, operator = this.#words.infix.get(token.text);
      if (!operator || operator.level < least) break;
      if (last === COMPARISON) this.#fail(token, "comparisons of arrays do not chain: write (a < b) & (b < c)");
      this.#next++;
      this.#expression(operator.level === POWER ? PREFIX : operator.level + 1);
      this.#operator(token, 2, operator.f);
      last = operator.level;
    }
    this.#depth--;
  }

  #prefixed(): void {
    const token = this.#token, f = this.#words.prefix.get(token.text);
    if (!f && token.text !== "+") return this.#suffixed();
    this.#next++;
    this.#expression(PREFIX);
    if (f) this.#operator(token, 1, f);
  }

  #suffixed(): void {
    this.#atom();
    for (let token = this.#token;; token = this.#token) {
      if (this.#accept(".")) this.#member();
      else if (this.#accept("[")) {
        if (this.#token.text === "]") this.#expected("an index");
        const count = this.#items("]", () => this.#index());
        this.#emit(token, 1 + count, ([x, ...items]) => subscript(plain(x) as NDArray, items));
      } else return;
    }
  }

  /** `x.f(…)` is `f(x, …)`. */
  #member(): void {
    const token = this.#token, f = this.#words.attributes.get(token.text);
    if (token.kind !== "name") this.#expected("T, mT or a call");
    this.#next++;
    if (f) return this.#operator(token, 1, f);
    if (this.#accept("(")) return this.#call(token, 1);
    this.#fail(token, `unknown attribute ${describe(token.text)}: there are only T and mT`);
  }

  #atom(): void {
    const token = this.#token, { kind, text } = token;
    if (this.#accept("(")) return this.#parenthesised(token);
    if (this.#accept("[")) return this.#list(token, this.#items("]", () => this.#expression()));
    if (kind === "symbol" || kind === "end" || hintFor(text)) this.#expected("a value");
    this.#next++;
    if (kind === "number") return this.#constant(token, this.#number(token));
    if (kind === "string") return this.#constant(token, text.slice(1, -1));
    if (kind === "hole") return this.#hole(token);
    if (this.#accept("(")) return this.#call(token, 0);
    if (this.#words.constants.has(text)) return this.#constant(token, this.#words.constants.get(text));
    const hint = this.#token.text === "." ? "functions take no prefix, and " : "";
    this.#fail(token, `unknown name ${describe(text)}: ${hint}a variable goes in \${}`);
  }

  #number(token: Token): number | Real {
    const digits = token.text.replace(
        /^0x/i.test(token.text) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=[\dob])_(?=\d)/gi,
        "",
      ),
      value = Number(digits);
    if (INTEGER.test(digits)) return integer(BigInt(digits));
    if (!FLOAT.test(digits)) this.#fail(token, `${describe(token.text)} is not a number`);
    return Number.isInteger(value) ? new Real(value) : value;
  }

  #hole(token: Token): void {
    const hole = this.#holes++;
    if (!this.#accept("(")) return this.#emit(token, 0, (_, holes) => checkHole(holes[hole]));
    const count = this.#arguments();
    this.#emit(token, count, (args, holes) => {
      const f = holes[hole];
      if (typeof f !== "function") throw new LazuliError(`cannot call ${describe(f)}: is a * missing?`);
      return checkHole(f(...args.map(plain)));
    });
  }

  /** `given` arguments are on the stack already. */
  #call(token: Token, given: number): void {
    const f = this.#words.functions.get(token.text);
    if (!f) this.#fail(token, `unknown function ${describe(token.text)}: names are Lazuli's, or write \${f}(…)`);
    const count = given + this.#arguments(), isElementwise = this.#words.elementwise.has(f);
    this.#emit(token, count, (args) => {
      const result = isElementwise ? elementwise(f, args) : callPlain(f, args);
      if (typeof result === "function") throw new LazuliError(`${token.text}: an argument is missing`);
      return result;
    });
  }

  /** Keyword arguments become one object of options. */
  #arguments(): number {
    const first = this.#token, names = new Set<string>();
    const count = this.#items(")", () => {
      const token = this.#token;
      if (token.kind === "name" && this.#tokens[this.#next + 1].text === "=") {
        if (names.has(token.text)) this.#fail(token, `${describe(token.text)} is given twice`);
        names.add(token.text);
        this.#next += 2;
      } else if (names.size > 0) this.#expected("name=value after a keyword argument");
      this.#expression();
    });
    if (names.size === 0) return count;
    const keys = [...names];
    this.#emit(first, keys.length, (values) => Object.fromEntries(keys.map((key, i) => [key, plain(values[i])])));
    return count - keys.length + 1;
  }

  #parenthesised(token: Token): void {
    const count = this.#items(")", () => this.#expression());
    if (count !== 1 || this.#tokens[this.#next - 2].text === ",") this.#list(token, count);
  }

  #list(token: Token, count: number): void {
    this.#emit(token, count, (items) => items.map(plain));
  }

  #index(): void {
    const token = this.#token;
    if (this.#accept("...")) return this.#constant(token, ELLIPSIS);
    let count = 0;
    do {
      const { text } = this.#token;
      if (text === ":" || (count > 0 && (text === "," || text === "]"))) this.#constant(token, null);
      else this.#expression();
    } while (++count < 3 && this.#accept(":"));
    if (count > 1) this.#emit(token, count, (bounds) => new Span(bounds));
  }

  /** Reads items and their commas, through `close`, and counts them. */
  #items(close: string, item: () => void): number {
    let count = 0;
    for (; !this.#accept(close); count++) {
      if (count === MAX_ITEMS) this.#fail(this.#token, `a list has more than ${MAX_ITEMS} items`);
      item();
      if (!this.#accept(",") && this.#token.text !== close) this.#expected(`"${close}"`);
    }
    return count;
  }
}

/** The functions would take an `undefined` for an argument that was left out. */
function checkHole(value: unknown): unknown {
  if (value === undefined) throw new LazuliError("this value is undefined");
  return value;
}
