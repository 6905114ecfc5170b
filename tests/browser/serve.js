// A plain file server that puts the built site under a sub-path.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const SUB_PATH = "/courses/finance/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};
const site = join(import.meta.dirname, "../../dist");

createServer(async (request, response) => {
  const path = normalize(new URL(request.url, "http://localhost").pathname);
  const file = path.slice(SUB_PATH.length) || "index.html";
  const body = path.startsWith(SUB_PATH) && (await readFile(join(site, file)).catch(() => null));
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "text/plain" });
  response.end(body || "Not found");
}).listen(Number(process.argv[2]), "127.0.0.1");
