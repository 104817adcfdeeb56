// Where a runtime finds Lazuli: Deno and Bun run the sources, and Node the built package.

export const READS_TYPESCRIPT = "Deno" in globalThis || "Bun" in globalThis;

/** The URL of an entry point, such as "mod" or "io". */
export const entry = (name) =>
  new URL(READS_TYPESCRIPT ? `../../${name}.ts` : `../../dist/${name}.js`, import.meta.url).href;
