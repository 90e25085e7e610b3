import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { CouldNotRun, Refusal } from "../../engine/base";
import {
  blockBriefly,
  type Context,
  closingGently,
  createRateLimit,
  hasAccounts,
  isLoopback,
  type Ports,
} from "../../platform";
import { createApiHandler } from "../handler";
import { provideApi } from "../handover";
import { admit, recordRequests } from "./front-door";

const KEEP_ALIVE_MS = 125_000;
const DEFAULT_PORTS = Array.from({ length: 20 }, (_unused, index) => 3000 + index);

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

function requireSafeToServe(operator: Context, { host, dev }: { host: string; dev?: boolean }): void {
  const outside = isLoopback(host) ? operator.config.publicUrl : host;
  if (outside === null) return;
  if (dev) throw new Refusal("bad_input", `Development serves on loopback only, and not at ${outside}.`);
  if (hasAccounts(operator)) return;
  throw new Refusal(
    "bad_input",
    `Bugsmith has no accounts, so it serves on loopback only, and not at ${outside}. ` +
      "Add one with `bugsmith user add EMAIL --role admin --password-stdin`.",
  );
}

export async function startWebServer(
  operator: Context,
  ports: Ports,
  options: { host: string; port?: number; dev?: boolean },
): Promise<{ url: string; close(): Promise<void> }> {
  requireSafeToServe(operator, options);
  blockBriefly(operator);
  const door = {
    operator,
    bindsBeyondLoopback: !isLoopback(options.host),
    isDev: options.dev ?? false,
    rateLimit: createRateLimit(operator.config.rateLimit),
  };
  provideApi(createApiHandler({ services: operator, ports }, door.bindsBeyondLoopback));
  // Next chats on standard output, which is kept for the command's own result. Its errors go elsewhere.
  if (!options.dev) console.log = () => {};
  // Loaded here, so that no other command pays for it.
  const { default: next } = await import("next");
  const host = options.host.replace(/^\[|\]$/g, "");
  const app = next({
    dir: operator.config.packageRoot,
    dev: door.isDev,
    webpack: true,
    quiet: true,
    hostname: host,
  });
  await app.prepare();
  const handle = app.getRequestHandler();

  const record = recordRequests(operator.log);
  const server = createServer(async (request, response) => {
    try {
      if (admit(door, request, response, record(request, response))) await handle(request, response);
    } catch (err) {
      operator.log.error({ err }, "A request could not be answered");
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end();
    }
  });
  // Longer than a proxy keeps an idle connection, or it may send a request down one that is just being closed.
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  const close = closingGently(server, operator.log);
  const port = await listen(server, host, options.port === undefined ? DEFAULT_PORTS : [options.port]);

  return { url: `http://${host.includes(":") ? `[${host}]` : host}:${port}`, close };
}
