import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { ApiContext } from "../api/base";
import { createApiHandler } from "../api/handler";
import { provideApi } from "../api/handover";
import { whyForeign } from "../api/loopback-guard";
import { CouldNotRun } from "../domain/errors";

const DEFAULT_PORTS = Array.from({ length: 20 }, (_unused, index) => 3000 + index);

const SECURITY_HEADERS = new Map([
  ["content-security-policy", "img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
]);

async function listen(server: Server, host: string, ports: readonly number[]): Promise<number> {
  for (const port of ports) {
    try {
      await once(server.listen(port, host), "listening");
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
  throw new CouldNotRun("unexpected", `Port ${ports[0]} is in use. Choose another with --port.`);
}

export async function startWebServer(
  context: ApiContext,
  options: { host: string; port?: number; dev?: boolean },
): Promise<{ url: string; close(): Promise<void> }> {
  provideApi(createApiHandler(context));
  // Next chats on standard output, which is kept for the command's own result. Its errors go elsewhere.
  if (!options.dev) console.log = () => {};
  // Loaded here, so that no other command pays for it.
  const { default: next } = await import("next");
  const host = options.host.replace(/^\[|\]$/g, "");
  const app = next({
    dir: context.services.config.packageRoot,
    dev: options.dev ?? false,
    webpack: true,
    quiet: true,
    hostname: host,
  });
  await app.prepare();
  const handle = app.getRequestHandler();

  const server = createServer((request, response) => {
    for (const [name, value] of SECURITY_HEADERS) response.setHeader(name, value);
    const refusal = whyForeign(request.headers);
    if (refusal) response.writeHead(403, { "content-type": "text/plain" }).end(`${refusal}\n`);
    else void handle(request, response);
  });
  const port = await listen(server, host, options.port === undefined ? DEFAULT_PORTS : [options.port]);

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${port}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
