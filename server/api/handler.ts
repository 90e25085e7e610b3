import { OpenAPIGenerator } from "@orpc/openapi";
import { OpenAPIHandler } from "@orpc/openapi/fetch";
import { BodyLimitPlugin, RPCHandler } from "@orpc/server/fetch";
import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { version } from "../../package.json";
import { LIMITS, MEGABYTE } from "../domain/limits";
import { findLiveWorker } from "../services/system/status";
import type { ApiContext } from "./base";
import { router } from "./router";

function openApiDocument(): Promise<unknown> {
  return new OpenAPIGenerator({ schemaConverters: [new ZodToJsonSchemaConverter()] }).generate(router, {
    info: {
      title: "Bugsmith",
      version,
      description:
        "Long work answers 202 at once; poll what it returns. An error is {code, status, message}: " +
        "400 for bad input, 404, 409 for a request that the present state doesn't allow, and 413.",
    },
    servers: [{ url: "/api/v1" }],
  });
}

function handlersUpTo(bytes: number): { rest: OpenAPIHandler<ApiContext>; rpc: RPCHandler<ApiContext> } {
  const limitBody = (): BodyLimitPlugin<ApiContext> => new BodyLimitPlugin({ maxBodySize: bytes + MEGABYTE });
  return {
    rest: new OpenAPIHandler(router, { plugins: [limitBody()] }),
    rpc: new RPCHandler(router, { plugins: [limitBody()] }),
  };
}

/** Serves everything under /api. The pages call the same procedures as /api/v1, through /api/rpc. */
export function createApiHandler(context: ApiContext): (request: Request) => Promise<Response> {
  const usual = handlersUpTo(LIMITS.predictionsFileBytes);
  const forImports = handlersUpTo(LIMITS.importUploadBytes);

  return async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/api/health") {
      return Response.json({ status: "ok", version, worker_running: findLiveWorker(context.services) !== undefined });
    }
    if (pathname === "/api/openapi.json") return Response.json(await openApiDocument());

    const { rest, rpc } = /^\/api\/(v1|rpc)\/imports\b/.test(pathname) ? forImports : usual;
    const { response } = pathname.startsWith("/api/rpc/")
      ? await rpc.handle(request, { prefix: "/api/rpc", context })
      : await rest.handle(request, { prefix: "/api/v1", context });
    const message = `There is no ${request.method} ${pathname}. See /api/openapi.json.`;
    return response ?? Response.json({ code: "NOT_FOUND", status: 404, message }, { status: 404 });
  };
}
