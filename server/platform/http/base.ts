import { ReadableStream as NodeStream } from "node:stream/web";
import { type HTTPMethod, type HTTPPath, ORPCError, os, ValidationError } from "@orpc/server";
import { JSON_SCHEMA_REGISTRY } from "@orpc/zod/zod4";
import { z } from "zod";
import {
  CouldNotRun,
  describeIssues,
  isDiskFull,
  Refusal,
  type RefusalKind,
  Throttled,
  WouldReplace,
} from "../../engine/base";
import { authorise, type Context, type Ports, untilWritable } from "../context";
import { type Access, isLocked, LOCKED } from "../rules";
import type { Visitor } from "./visitor";

export interface ApiContext {
  services: Context;
  ports: Ports;
  visitor: Visitor;
}

const CODES: Record<RefusalKind, string> = {
  bad_input: "BAD_REQUEST",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  signed_out: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  too_many: "TOO_MANY_REQUESTS",
};

/** An answer that doesn't fit its schema says where only in its cause. */
const faultIn = (error: unknown): unknown =>
  error instanceof ORPCError && error.cause instanceof ValidationError
    ? `${error.message}: ${describeIssues(error.cause.issues.slice(0, 5))}`
    : error;

/**
 * Every procedure starts here, so that an error's message always names its cause. Its service holds the rule. As a
 * second lock, which comes before the input is checked, anything but a GET is closed below curators.
 */
export const procedure = os
  .$context<ApiContext>()
  .$meta<{ postedBy?: Access }>({})
  .use(async ({ context: { services, visitor }, procedure: called, path, signal, next }) => {
    try {
      const { route, meta } = called["~orpc"];
      if (route.method !== "GET") authorise(services, meta.postedBy ?? "curator");
      // A request that will write waits here for the write lock, where it holds up no other request.
      if (route.method !== "GET" && !ONLY_READ.has(route.path)) await untilWritable(services);
      return await failingClosed(services, (guarded) => next({ context: { services: guarded } }));
    } catch (error) {
      if (error instanceof Throttled) visitor.replyHeaders.set("retry-after", String(error.seconds));
      if (error instanceof WouldReplace) {
        throw new ORPCError(CODES.conflict, { message: error.message, data: { would_replace: error.loss } });
      }
      if (error instanceof Refusal) throw new ORPCError(CODES[error.kind], { message: error.message });
      if (isDiskFull(error)) {
        services.log.error({ err: error }, "The disk is full, so a request failed");
        const message = "The server's disk is full, so this could not be stored. Try again when there is room.";
        throw new ORPCError("INSUFFICIENT_STORAGE", { status: 507, message });
      }
      if (isLocked(error)) {
        visitor.replyHeaders.set("retry-after", String(LOCKED_RETRY_SECONDS));
        throw new ORPCError("SERVICE_UNAVAILABLE", { message: `${LOCKED} Try again in a moment.` });
      }
      if (error instanceof CouldNotRun) throw new ORPCError("CONFLICT", { message: error.message });
      if (error instanceof ORPCError && error.code === "BAD_REQUEST" && error.cause instanceof ValidationError) {
        throw new ORPCError("BAD_REQUEST", { message: describeIssues(error.cause.issues) });
      }
      // A browser drops a request whose answer it no longer needs, and that is no fault.
      const isAbandoned = signal?.aborted && error === signal.reason;
      const isFault = !isAbandoned && !(error instanceof ORPCError && error.status < 500);
      if (isFault) services.log.error({ operation: path.join("."), err: faultIn(error) }, "An operation failed");
      throw error;
    }
  });

/** `.meta({ postedBy })` opens the second lock to a lower role. */
const routeFor =
  (method: HTTPMethod) =>
  (path: HTTPPath, summary: string, successStatus?: 201 | 202): ReturnType<typeof procedure.route> =>
    procedure.route({ method, path, summary, successStatus });

export const get = routeFor("GET");
export const post = routeFor("POST");
export const put = routeFor("PUT");
export const patch = routeFor("PATCH");
export const del = routeFor("DELETE");

/** Its handler gives headers and a body. */
export const getFile: typeof get = (path, summary) => get(path, summary).route({ outputStructure: "detailed" });

export const byName = z.object({ id: z.string() });
export const byNumber = z.object({ id: z.coerce.number<number>().int().positive() });

export const downloadSchema = z.object({ headers: z.record(z.string(), z.string()), body: z.file() });

export function download(content: Blob | string, name: string, type: string): z.infer<typeof downloadSchema> {
  return {
    headers: { "content-disposition": `attachment; filename="${name}"` },
    body: new File([content], name, { type }),
  };
}

const LOCKED_RETRY_SECONDS = 5;

/** These are posted, for their body's sake or their cost, and store nothing. */
const ONLY_READ = new Set<unknown>([
  "/doctor",
  "/experiment-forecasts",
  "/invitations/look-up",
  "/settings/test-github",
  "/submissions/preview",
]);

/**
 * Runs an operation so that, until its service has called `authorise`, only an admin can touch the data or get the
 * answer. A forgotten rule then shuts people out, and never lets them in.
 */
async function failingClosed<Result>(
  services: Context,
  operation: (guarded: Context) => PromiseLike<Result> | Result,
): Promise<Result> {
  let isAuthorised = false;
  const guard = <Value>(value: Value): Value => {
    if (!isAuthorised) authorise(services, "admin");
    return value;
  };
  const guarded: Context = {
    ...services,
    onAuthorised() {
      isAuthorised = true;
    },
    get db() {
      return guard(services.db);
    },
    get blobs() {
      return guard(services.blobs);
    },
    get jobLogs() {
      return guard(services.jobLogs);
    },
  };
  return guard(await operation(guarded));
}

/** It reads on only as fast as the client does, and stops when the client leaves. */
export const streamOf = (chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> =>
  NodeStream.from(chunks) as ReadableStream<Uint8Array>;

const streamSchema = z
  .instanceof(ReadableStream)
  .register(JSON_SCHEMA_REGISTRY, { type: "string", contentMediaType: "*/*", not: undefined });

export const streamedSchema = z.object({ headers: z.record(z.string(), z.string()), body: streamSchema });
