// A static file server for pages under test. It listens on 127.0.0.1 only.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

/** The headers that give a page `SharedArrayBuffer`, and so threads. */
export const CROSS_ORIGIN_ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const CONTENT_TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface Site {
  /** The HTML at `/`. */
  page: string;
  /** The folder that is served under each `/name/`. */
  folders: Record<string, string>;
  headers?: Record<string, string>;
}

export interface Server extends Disposable {
  origin: string;
}

export async function serve({ page, folders, headers }: Site): Promise<Server> {
  const server = createServer((request, response) => {
    const begin = (status: number, type = "application/octet-stream") =>
      response.writeHead(status, { ...headers, "Content-Type": type });
    // Parsing has resolved every "..", and nothing is decoded afterwards, so a path cannot leave its folder.
    const [, name, ...rest] = new URL(request.url ?? "/", "http://127.0.0.1").pathname.split("/");
    if (name === "") return begin(200, "text/html").end(`<!doctype html><link rel="icon" href="/icon">${page}`);
    if (name === "icon") return begin(204).end();
    const file = Object.hasOwn(folders, name) && join(folders[name], ...rest);
    if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return begin(404).end();
    createReadStream(file).pipe(begin(200, CONTENT_TYPES[extname(file)]));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
