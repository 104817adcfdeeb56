// The packages behind ./io. No import map reaches a module that Deno loads by URL, and only Deno resolves "npm:".

const [zip, csv] = await Promise.all([
  "Deno" in globalThis ? import("npm:fflate@0.8") : import("fflate"),
  "Deno" in globalThis ? import("npm:papaparse@5") : import("papaparse"),
]);

/** @internal */
export const fflate: typeof import("fflate") = zip;

/** @internal */
export const papa: typeof import("papaparse") = csv.default;
