// Serves dist/ at the given URL. Unlike `trunk serve`, it uses a sub-path and answers a missing file with 404.
import { createServer } from "node:http";
import sirv from "sirv";

const { hostname, port, pathname } = new URL(process.argv[2] ?? "");
const files = sirv("dist", { dev: true });

createServer((request, response) => {
  if (!request.url?.startsWith(pathname)) return response.writeHead(404).end();
  request.url = request.url.slice(pathname.length - 1);
  return files(request, response);
}).listen(Number(port), hostname);
