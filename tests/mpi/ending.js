// Rank 1 ends in the way that the argument names, while the others wait for it in a collective.

import process from "node:process";
import { connect } from "../../mpi.ts";

const way = process.argv[2], isOdd = process.env.PMI_RANK === "1", error = new Error(["out of", "cheese"].join(" "));
if (isOdd && way === "throw before connect") throw error;

const world = await connect();
world.barrier();
if (way === "all return") console.log(world.allReduce(1));
else if (!isOdd) console.log(`survived with ${world.allReduce(1)}`);
else if (way === "throw") throw error;
else if (way === "reject") Promise.reject(error), setInterval(() => {}, 1000);
else if (way === "exit 0") (globalThis.Deno ?? process).exit(0);
else if (way === "exit 3") process.exit(3);
else if (way === "close") world.close();
else if (way === "throw and close") {
  try {
    throw error;
  } finally {
    world.close();
  }
}
