import { OpenAPIGenerator } from "@orpc/openapi";
import { OpenAPIHandler } from "@orpc/openapi/fetch";
import { RPCHandler } from "@orpc/server/fetch";
import type { StandardHandlerOptions } from "@orpc/server/standard";
import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { version } from "../../package.json";
import { LIMITS, MEGABYTE } from "../engine/base";
import {
  type ApiContext,
  answerWorker,
  bears,
  type Context,
  findLiveWorker,
  isCurator,
  isUpload,
  parseBody,
  recognise,
  refusal,
  UploadLine,
} from "../platform";
import { WORKER_API } from "../platform/rules";
import type { ApiHandler } from "./handover";
import { router } from "./router";
import { WORKER_ANSWERS } from "./stages";

const UPLOAD_RETRY_SECONDS = 10;

function openApiDocument(): Promise<unknown> {
  return new OpenAPIGenerator({ schemaConverters: [new ZodToJsonSchemaConverter()] }).generate(router, {
    info: {
      title: "Bugsmith",
      version,
      description:
        "Long work answers 202 at once; poll what it returns. An error is {code, status, message}: " +
        "400 for bad input, 401 without sign-in, 403 for too low a role, 404, " +
        "409 for a request that the present state doesn't allow, 413, 429 with Retry-After, " +
        "503 with Retry-After while another process holds the write lock, and 507 for a full disk. " +
        "Once there are accounts, all but releases and leaderboards needs a token.",
    },
    servers: [{ url: "/api/v1" }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    security: [{ token: [] }, {}],
  });
}

type HandlerContext = ApiContext & { readBody(): Promise<unknown> };

/** The body is read only once a procedure has matched, and by our own rules. */
const HANDLER_OPTIONS: Pick<StandardHandlerOptions<HandlerContext>, "rootInterceptors"> = {
  rootInterceptors: [
    ({ next, request, ...options }) => next({ ...options, request: { ...request, body: options.context.readBody } }),
  ],
};

function bodyLimit(services: Context, pathname: string): number {
  if (services.caller.role === null) return LIMITS.signedOutRequestBytes;
  const isImport = /^\/api\/(v1|rpc)\/(imports|images)\b/.test(pathname) && isCurator(services);
  return (isImport ? LIMITS.importUploadBytes : LIMITS.predictionsFileBytes) + MEGABYTE;
}

/** Serves everything under /api. The pages call the same procedures as /api/v1, through /api/rpc. */
export function createApiHandler(
  { services: operator, ports }: Omit<ApiContext, "visitor">,
  bindsBeyondLoopback = false,
): ApiHandler {
  const rest = new OpenAPIHandler<HandlerContext>(router, HANDLER_OPTIONS);
  const rpc = new RPCHandler<HandlerContext>(router, HANDLER_OPTIONS);
  const uploads = new UploadLine();
  let document: Promise<unknown> | undefined;

  async function call(request: Request, pathname: string, given: ApiContext): Promise<Response> {
    const isRpc = pathname.startsWith("/api/rpc/");
    const context = { ...given, readBody: () => parseBody(request, bodyLimit(given.services, pathname), isRpc) };
    const { response } = isRpc
      ? await rpc.handle(request, { prefix: "/api/rpc", context })
      : await rest.handle(request, { prefix: "/api/v1", context });
    const unknown = `There is no ${request.method} ${pathname}. See /api/openapi.json.`;
    return response ?? refusal(pathname, 404, "NOT_FOUND", unknown);
  }

  async function answer(request: Request, context: ApiContext): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (pathname === "/api/health") {
      return Response.json({ status: "ok", version, worker_running: findLiveWorker(operator) !== undefined });
    }
    if (pathname === "/api/openapi.json") {
      document ??= openApiDocument();
      return Response.json(await document);
    }
    const isScraper = bears(request.headers.get("authorization"), operator.config.metricsToken);
    if (isScraper && pathname === "/api/v1/metrics") return call(request, pathname, { ...context, services: operator });
    if (context.visitor.hasBadToken)
      return refusal(pathname, 401, "UNAUTHORIZED", "The token is wrong, expired or revoked.");

    const { actor, caller } = context.services;
    if (caller.role === null) {
      const response = await call(request, pathname, context);
      return response.status === 413 ? refusal(pathname, 401, "UNAUTHORIZED", "Sign in first.") : response;
    }
    if (!isUpload(request)) return call(request, pathname, context);
    const response = await uploads.inTurn(actor, request.signal, () => call(request, pathname, context));
    if (response) return response;
    context.visitor.replyHeaders.set("retry-after", String(UPLOAD_RETRY_SECONDS));
    return refusal(pathname, 429, "TOO_MANY_REQUESTS", "Too many uploads are under way. Send this again soon.");
  }

  return async (request) => {
    if (new URL(request.url).pathname.startsWith(WORKER_API)) return answerWorker(operator, request, WORKER_ANSWERS);
    const { services, visitor } = recognise(operator, bindsBeyondLoopback, request.headers);
    const response = await answer(request, { services, ports, visitor });
    for (const [name, value] of visitor.replyHeaders) response.headers.append(name, value);
    if (response.status === 401) response.headers.set("www-authenticate", "Bearer");
    // An answer depends on who asks, so a proxy must not keep it for the next.
    if (!response.headers.get("cache-control")?.includes("private")) response.headers.set("cache-control", "no-store");
    return response;
  };
}
