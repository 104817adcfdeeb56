// Serves a script to headless Chromium, and waits for what it posts.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

export const CHROMIUM = Bun.which("chromium") ?? Bun.which("chromium-browser");

const FLAGS = [
  "--headless",
  "--no-first-run",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // SwiftShader comes with Chromium, so no card or driver is needed.
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  ...process.getuid?.() === 0 ? ["--no-sandbox"] : [],
];
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
const PAGE = `<!doctype html><meta charset="utf-8">
<script>onerror = (error) => fetch("/report", { method: "POST", body: JSON.stringify({ error }) })</script>
<script type="module" src="/page.js"></script>`;

/** The JSON that the script at `entry` posts to /report. */
export async function reportOf(entry, { isolated, ms }) {
  const folder = mkdtempSync(join(tmpdir(), "lazuli-browser-")), { promise, resolve, reject } = Promise.withResolvers();
  const { outputs: [bundle] } = await Bun.build({ entrypoints: [entry], outdir: folder, target: "browser" });
  const reply = (body, type) => new Response(body, { headers: { "Content-Type": type, ...isolated && ISOLATION } });
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method === "POST") resolve(await request.json());
      return request.url.endsWith("/page.js")
        ? reply(Bun.file(bundle.path), "text/javascript")
        : reply(PAGE, "text/html");
    },
  });
  const command = [CHROMIUM, ...FLAGS, `--user-data-dir=${join(folder, "profile")}`, server.url.href];
  const browser = Bun.spawn(command, { stdout: "ignore", stderr: "ignore" });
  browser.exited.then((status) => reject(new Error(`Chromium ended with status ${status} before the page reported`)));
  const timer = setTimeout(() => reject(new Error(`the page did not report in ${ms} ms`)), ms);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    browser.kill();
    await browser.exited;
    await server.stop(true);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
