import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { isObject, LIMITS, megabytes, messageOf, parseJson, Refusal } from "../../../engine/base";
import { readUpTo } from "../../../engine/host";
import type { StreamEvent } from "../../../platform";
import { valueAt } from "../../../platform/rules";
import { CHAT } from "../../rules/relay/chat";
import type { Fields, Format } from "../../rules/relay/format";
import { MESSAGES } from "../../rules/relay/messages";
import { RESPONSES } from "../../rules/relay/responses";
import { wayOutIn } from "../../rules/relay/ways-out";
import type { MeteredModel, Relayed } from "./meter";

const FORMATS = new Map<string, Format>([
  ["/v1/chat/completions", CHAT],
  ["/v1/responses", RESPONSES],
  ["/v1/messages", MESSAGES],
]);
const COUNTING = "/v1/messages/count_tokens";
const CHARACTERS_A_TOKEN = 4;
const MOST_CONNECTIONS = 64;

const json = (status: number, body: unknown): Relayed => ({ status, body: JSON.stringify(body) });
const refusal = (status: number, message: string): Relayed =>
  json(status, { type: "error", error: { type: "invalid_request_error", message } });

function streamTo(response: ServerResponse, fields: Fields): (event: StreamEvent) => void {
  const wantsUsage = valueAt(fields, "stream_options.include_usage");
  return ({ event, data }) => {
    // The meter asks for this chunk, which a client that did not may trip over.
    if (!event && !wantsUsage && /"choices":\s*\[\]/.test(data)) return;
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`${event ? `event: ${event}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`);
  };
}

async function answer(
  model: MeteredModel,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Relayed> {
  const bytes = await readUpTo(request, LIMITS.trajectoryBytes).catch(() => null);
  if (!bytes) return refusal(413, `A request may be ${megabytes(LIMITS.trajectoryBytes)}.`);
  const format = FORMATS.get(path);
  if (!format) return json(200, { input_tokens: Math.ceil(bytes.length / CHARACTERS_A_TOKEN) });
  const fields = parseJson(bytes.toString("utf8"));
  if (!isObject(fields) || !(format === RESPONSES ? fields.input : Array.isArray(fields.messages))) {
    return refusal(400, "The request has no messages.");
  }
  const wayOut = wayOutIn(fields, format);
  if (wayOut) return refusal(400, `The request has ${wayOut}, which is not relayed: an agent may not reach the web.`);
  const beta = request.headers["anthropic-beta"]?.toString();
  return model.relay({ format, fields, beta, onEvent: streamTo(response, fields) });
}

/**
 * An endpoint on loopback for one attempt, with a key of its own, so that the agent never holds the real one. It takes
 * one call at a time, so that none can slip past a limit beside another. `stop` is told why the attempt can't go on.
 */
export async function startRelay(
  model: MeteredModel,
  stop: (error: unknown) => void,
): Promise<{ port: number; key: string; close(): Promise<void> }> {
  const key = `sk-${randomBytes(24).toString("hex")}`;
  let line: Promise<unknown> = Promise.resolve();

  function route(request: IncomingMessage, response: ServerResponse): Promise<Relayed> | Relayed {
    const { authorization, "x-api-key": given } = request.headers;
    const [path = ""] = (request.url ?? "").split("?");
    if (authorization !== `Bearer ${key}` && given !== key)
      return refusal(401, "Send OPENAI_API_KEY as the bearer token.");
    if (path === "/v1/models") return json(200, { object: "list", data: [{ id: model.model.id, object: "model" }] });
    if (!FORMATS.has(path) && path !== COUNTING)
      return refusal(404, `Only ${[...FORMATS.keys()].join(", ")} are relayed.`);
    const turn = line
      .then(() => answer(model, path, request, response))
      .catch((error: unknown) => {
        if (!(error instanceof Refusal)) stop(error);
        return refusal(400, messageOf(error));
      });
    line = turn;
    return turn;
  }

  const server = createServer({ requestTimeout: 0 }, async (request, response) => {
    const relayed = await route(request, response);
    if (relayed === "streamed") response.end();
    else if (relayed === "broken" || response.headersSent) response.destroy();
    else response.writeHead(relayed.status, { "content-type": "application/json" }).end(relayed.body);
  });
  server.maxConnections = MOST_CONNECTIONS;
  // An agent's command may take minutes between two calls, and a client that meets a closed connection may give up.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    key,
    async close() {
      server.close();
      server.closeAllConnections();
      await line;
    },
  };
}
