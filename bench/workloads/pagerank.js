// 20 steps of PageRank in float64, as examples/pagerank.ts takes them, on a graph with about 10 links to each page.

import { integers, loadMatrix, matrix } from "../lib/sparse.js";

const DAMPING = 0.85, STEPS = 20;

export const cases = [{ pages: 100_000 }];

export function inputs({ pages }) {
  const parts = matrix([pages, pages], 10, 1);
  parts[3].data.fill(1);
  return parts;
}

export async function lazuli({ lz, example, task }, data) {
  const { pageRank } = await example("pagerank"), links = loadMatrix(lz, data);
  return task([], () => pageRank(links, STEPS));
}

/** It has no sparse arrays and no scatter. So each page's sources are listed beforehand, padded to one length. */
export function jax({ np, loop }, [, { data: indptr }, { data: indices }], { pages }) {
  const sources = Array.from({ length: pages }, () => []), share = new Float64Array(pages);
  for (let page = 0; page < pages; page++) {
    for (const target of indices.subarray(indptr[page], indptr[page + 1])) {
      sources[target].push(page);
    }
    if (indptr[page + 1] > indptr[page]) {
      share[page] = 1 / (indptr[page + 1] - indptr[page]);
    }
  }
  const width = sources.reduce((most, list) => Math.max(most, list.length), 0);
  const table = integers(sources.flatMap((list) => [...list, ...Array(width - list.length).fill(pages)]));
  const vectors = [share.map(() => 1 / pages), share].map((data) => ({ data, shape: [pages] }));
  return loop([...vectors, { ...table, shape: [pages, width] }], STEPS, (rank, share, table) => {
    const followed = np.take(np.pad(rank.ref.mul(share.ref), [[0, 1]]), table, 0).sum(1);
    const stranded = np.where(np.equal(share, 0), rank, 0).sum();
    return followed.add(stranded.div(pages)).mul(DAMPING).add((1 - DAMPING) / pages);
  }).map((task) => ({ ...task, note: "padded rows" }));
}

export const scipy = {
  setup: `
links = csr(*inputs)
def page_rank():
    pages, outgoing = links.shape[0], links.sum(1)
    is_dead_end = outgoing == 0
    share, rank = np.divide(1, outgoing, out=np.zeros(pages), where=~is_dead_end), np.full(pages, 1 / pages)
    for _ in range(${STEPS}):
        rank = ${DAMPING} * ((rank * share) @ links + rank[is_dead_end].sum() / pages) + (1 - ${DAMPING}) / pages
    return rank`,
  timed: "page_rank()",
};
