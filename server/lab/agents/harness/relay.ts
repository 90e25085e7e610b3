import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { isObject, LIMITS, megabytes, messageOf, parseJson } from "../../../engine/base";

export interface Reply {
  status: number;
  body: string;
}

const refusal = (status: number, message: string): Reply => ({ status, body: JSON.stringify({ error: { message } }) });

/**
 * A chat-completions endpoint on loopback for one attempt, with a key of its own. So the agent never holds the real key,
 * and every call passes the run's limits.
 */
export async function startRelay(
  complete: (fields: Record<string, unknown>) => Promise<Reply>,
): Promise<{ url: string; key: string; close(): void }> {
  const key = `sk-${randomBytes(24).toString("hex")}`;

  async function answer(request: IncomingMessage): Promise<Reply> {
    if (request.headers.authorization !== `Bearer ${key}`)
      return refusal(401, "Send OPENAI_API_KEY as the bearer token.");
    if (request.url !== "/v1/chat/completions") return refusal(404, "Only /v1/chat/completions is relayed.");
    if (!(Number(request.headers["content-length"]) <= LIMITS.trajectoryBytes)) {
      return refusal(413, `A request must state its length, which may be ${megabytes(LIMITS.trajectoryBytes)}.`);
    }
    const fields = parseJson(await text(request));
    if (!isObject(fields) || !Array.isArray(fields.messages)) return refusal(400, "The request has no messages.");
    return fields.stream ? refusal(400, "Streaming is not relayed. Turn it off.") : complete(fields);
  }

  const server = createServer(async (request, response) => {
    const { status, body } = await answer(request).catch((error) => refusal(400, messageOf(error)));
    response.writeHead(status, { "content-type": "application/json" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    key,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
