import type { DType } from "../dtype.ts";

export interface Variable {
  readonly dtype: DType;
  readonly name: string;
}

/** Lines of a language with braces, such as JavaScript or WGSL. */
export class Writer {
  readonly lines: string[] = [];
  #depth = 1;
  #count = 0;

  /** It takes the keywords for a constant and for a variable. */
  constructor(readonly constantWord: string, readonly variableWord: string) {}

  line(text: string): void {
    this.lines.push("  ".repeat(this.#depth) + text);
  }

  block(head: string, body: () => void): void {
    this.line(`${head} {`);
    this.#depth++;
    body();
    this.#depth--;
    this.line("}");
  }

  define(text: string, dtype: DType, keyword = this.constantWord): Variable {
    const name = `v${this.#count++}`;
    this.line(`${keyword} ${name} = ${text};`);
    return { name, dtype };
  }

  variable({ name, dtype }: Variable): Variable {
    return this.define(name, dtype, this.variableWord);
  }

  assign(variables: readonly Variable[], values: readonly Variable[]): void {
    variables.forEach(({ name }, i) => this.line(`${name} = ${values[i].name};`));
  }

  rare(condition: Variable, start: Variable, general: () => Variable, usual?: () => Variable): Variable {
    const result = this.variable(start);
    this.block(`if (${condition.name})`, () => this.assign([result], [general()]));
    if (usual) this.block("else", () => this.assign([result], [usual()]));
    return result;
  }
}
