// Splits a template into tokens, and points at places in it.

export interface Token {
  readonly kind: "number" | "name" | "string" | "symbol" | "hole" | "end";
  readonly text: string;
  /** Its offset in the formula's text. */
  readonly at: number;
}

/** A template does not tell what stood between its braces. */
const HOLE = "${…}";
/** How much of a long line is shown on each side of a place. */
const CONTEXT = 60;

const KINDS = ["number", "name", "string", "symbol"] as const;
/** A number takes in the letters after it, so that `2x` is one bad number. Any other character is a symbol. */
const TOKEN =
  /(0x\w*|\.?\d(?:e[+-]|[\w.])*)|([a-z_]\w*)|("[^"\n]*"|'[^'\n]*')|(\*\*|\/\/|<<|>>|[<>=!]=|&&|\|\||\.\.\.|\S)/giu;

export function tokensOf(parts: readonly string[]): Token[] {
  const tokens: Token[] = [];
  let start = 0;
  parts.forEach((part, i) => {
    for (const match of part.matchAll(TOKEN)) {
      tokens.push({ kind: KINDS.find((_, group) => match[group + 1])!, text: match[0], at: start + match.index });
    }
    start += part.length;
    tokens.push(i < parts.length - 1 ? { kind: "hole", text: HOLE, at: start } : { kind: "end", text: "", at: start });
    start += HOLE.length;
  });
  return tokens;
}

/** The same error, which now shows the line of offset `at` with a caret under it. */
export function located(error: Error, parts: readonly string[], at: number): Error {
  const text = parts.join(HOLE), lines = text.slice(0, at).split("\n");
  const before = lines.at(-1)!, after = text.slice(at).split("\n", 1)[0];
  const left = before.length > CONTEXT ? `…${before.slice(-CONTEXT)}` : before;
  const right = after.length > CONTEXT ? `${after.slice(0, CONTEXT)}…` : after;
  const place = `${text.includes("\n") ? `line ${lines.length}, ` : ""}column ${before.length + 1}`;
  const { message, stack } = error;
  error.message = `expr, ${place}: ${message}\n  ${left}${right}\n  ${left.replace(/[^\t]/gu, " ")}^`;
  // Runtimes print the stack, which holds the message too.
  error.stack = stack?.replace(message, () => error.message);
  return error;
}
