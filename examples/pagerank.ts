// The best-ranked pages of a seeded web, in which pages with low numbers attract the most links.
//
//   npm run example -- pagerank --pages 1000000 --links 10000000

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { pageRank } from "./lib/pagerank.ts";

const { pages, links, steps } = readOptions({ pages: 100000, links: 1000000, steps: 50 });

const [first, second] = lz.random.split(lz.random.key(1), 2);
const rows = lz.random.integers(first, [links], { max: pages });
const columns = lz.astype(lz.multiply(lz.square(lz.random.uniform(second, [links])), pages), "int32");
const web = lz.sparse.fromCoo({ shape: [pages, pages], rows, columns, values: lz.ones([links]) });

const rank = pageRank(web, steps), best = lz.topK(rank, Math.min(5, pages));
const ranks = best.values.toTypedArray();
best.indices.toTypedArray().forEach((page, i) => console.log(`Page ${page}: ${ranks[i].toPrecision(3)}`));
console.log(`Sum of all ranks: ${lz.sum(rank).item().toFixed(6)}`);
