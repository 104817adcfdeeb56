// Serves the checkout's files on localhost, as a host of raw files would.

import { once } from "node:events";
import { createServer } from "node:http";
import { listFiles, read } from "../lib/project.js";

/** Calls `use` with the server's URL, and stops the server afterwards. */
export async function serving(use) {
  const paths = new Set(listFiles().map((file) => `/${file}`));
  const server = createServer(({ url }, response) => {
    if (!paths.has(url)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/plain; charset=utf-8" }).end(read(url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await use(`http://127.0.0.1:${server.address().port}/`);
  } finally {
    server.close();
  }
}
