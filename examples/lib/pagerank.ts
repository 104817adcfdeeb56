// PageRank by power iteration.

import * as lz from "../../mod.ts";

type Doubles = lz.NDArray<"float64">;

const DAMPING = 0.85;

/** `links` has the weight of the link from each row to each column. A page without links shares its rank among all. */
export function pageRank(links: Doubles, steps: number): Doubles {
  const pages = links.shape[0], outgoing = lz.sum(links, { axis: 1 }), isDeadEnd = lz.equal(outgoing, 0);
  const share = lz.where(isDeadEnd, 0, lz.reciprocal(outgoing));
  return lz.iterate(
    (rank) => {
      const followed = lz.matmul(lz.multiply(rank, share), links), stranded = lz.sum(lz.where(isDeadEnd, rank, 0));
      return followed.pipe(lz.add(lz.divide(stranded, pages)), lz.multiply(DAMPING), lz.add((1 - DAMPING) / pages));
    },
    lz.full([pages], 1 / pages),
    steps,
  );
}
