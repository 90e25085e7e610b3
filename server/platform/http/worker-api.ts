import { LIMITS, megabytes, messageOf, parseInput, Refusal, sha256 } from "../../engine/base";
import { type Context, untilWritable } from "../context";
import { CALLS, type CallName, WORKER_API } from "../rules/workers/protocol";
import type { Answers } from "../workers/fleet/answer";
import { bears } from "./visitor";

const STATUS: Partial<Record<Refusal["kind"], number>> = { not_found: 404, conflict: 409 };

const plain = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "content-type": "text/plain", "cache-control": "no-store" } });

/** The worker token opens this API and nothing else, and nothing else opens this API. */
export function isWorker({ config: { redisUrl, workerToken } }: Context, authorization: string | null): boolean {
  return redisUrl !== null && bears(authorization, workerToken);
}

async function answerBlob({ blobs }: Context, hash: string, request: Request): Promise<Response> {
  if (request.method === "GET") {
    if (!blobs.has(hash)) return plain(404, `There is no blob ${hash}.`);
    return new Response(await blobs.open(hash), { headers: { "cache-control": "no-store" } });
  }
  const content = new Uint8Array(await request.arrayBuffer());
  if (sha256(content) !== hash) return plain(400, `What was sent is not the blob ${hash}.`);
  return plain(200, blobs.put(content));
}

async function answerCall(context: Context, name: CallName, request: Request, answers: Answers): Promise<Response> {
  const body: unknown = await request.json().catch(() => undefined);
  const answer = answers[name] as (context: Context, request: unknown) => unknown;
  await untilWritable(context);
  return Response.json(await answer(context, parseInput(CALLS[name].request, body)));
}

/** Serves the workers on other machines. It is no part of /api/v1, as both ends are always the same version. */
export async function answerWorker(context: Context, request: Request, answers: Answers): Promise<Response> {
  if (!isWorker(context, request.headers.get("authorization"))) {
    const isOn = context.config.redisUrl !== null;
    return plain(
      401,
      isOn ? "Its BUGSMITH_WORKER_TOKEN is not the server's." : "The server has no BUGSMITH_REDIS_URL.",
    );
  }
  const size = Number(request.headers.get("content-length") ?? Number.NaN);
  if (request.method !== "GET" && !(size <= LIMITS.workerRequestBytes)) {
    return plain(413, `A request must state its length, and be at most ${megabytes(LIMITS.workerRequestBytes)}.`);
  }

  const path = new URL(request.url).pathname.slice(WORKER_API.length);
  const hash = /^blobs\/([0-9a-f]{64})$/.exec(path)?.[1];
  try {
    if (hash && ["GET", "PUT"].includes(request.method)) return await answerBlob(context, hash, request);
    if (request.method === "POST" && Object.hasOwn(CALLS, path))
      return await answerCall(context, path as CallName, request, answers);
    return plain(404, "There is no such call.");
  } catch (error) {
    if (error instanceof Refusal) return plain(STATUS[error.kind] ?? 400, error.message);
    // A busy or full disk. The worker keeps what it has, and asks again.
    context.log.error({ err: error }, "A worker could not be answered");
    return plain(503, messageOf(error));
  }
}
