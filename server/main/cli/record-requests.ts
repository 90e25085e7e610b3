import type { IncomingMessage, ServerResponse } from "node:http";
import { traverseContractProcedures } from "@orpc/server";
import type { Logger } from "../../platform";
import { pageAccess, WORKER_API } from "../../platform/rules";
import { router } from "../router";
import { countRequest } from "../system/metrics";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const SLOW_SECONDS = 1;
/** As nginx calls a request whose client left before its answer. */
const ABANDONED = 499;

/** The front door fills it in as it learns. */
export interface Sender {
  address?: string;
  account?: string;
}

/** Pages poll and a flood is refused, so neither may fill the log. The metrics count both. */
function levelOf(isRoutine: boolean, status: number, seconds: number): keyof Logger {
  if (status >= 500) return "error";
  const isDull = status === 429 || (isRoutine && (status < 400 || status === ABANDONED));
  return isDull && seconds < SLOW_SECONDS ? "debug" : "info";
}

/** Logs and counts each request as it ends. No header, query or body is ever logged. */
export function recordRequests(log: Logger): (request: IncomingMessage, response: ServerResponse) => Sender {
  const findRoute = createRouteFinder();
  return (request, response) => {
    const started = performance.now();
    const method = METHODS.find((each) => each === request.method) ?? "other";
    const path = request.url?.split(/[?#]/, 1)[0] ?? "";
    const sender: Sender = {};
    response.once("close", () => {
      const seconds = (performance.now() - started) / 1000;
      const status = response.headersSent ? response.statusCode : ABANDONED;
      const { template: route, isRoutine } = findRoute(method, path);
      void countRequest(method, route, status, seconds);
      // A path that leads nowhere may be a mangled link, with its secret in it.
      const isKnown = route !== path && route !== "other" && route.startsWith("/api/") && status !== 404;
      const fields = { method, route, ...(isKnown && { path }), status, ms: Math.round(seconds * 1000), ...sender };
      log[levelOf(isRoutine, status, seconds)](fields, "A request ended");
    });
    return sender;
  };
}

interface Route {
  template: string;
  /** It changes nothing that a person asked for. */
  isRoutine: boolean;
}

const FILES = ["/api/health", "/api/openapi.json", "/icon.svg", "/preview.png"];
const FOLDERS = [WORKER_API, "/_next/static/"];

function pageTemplate(pathname: string): string {
  const [, section, rest] = /^\/+([^/]*)(.?)/.exec(pathname) ?? [];
  return section === undefined || pageAccess(pathname) === null ? "other" : `/${section}${rest && "/*"}`;
}

/** Gives each request one of a fixed set of names, so that no visitor can make a metric's labels grow. */
function createRouteFinder(): (method: string, pathname: string) => Route {
  const exact = new Map(FILES.map((template) => [template, { template, isRoutine: true }]));
  const patterns: (Route & { method?: string; pattern: RegExp })[] = [];
  traverseContractProcedures({ router, path: [] }, ({ contract, path }) => {
    const { method, path: route } = contract["~orpc"].route;
    const isRoutine = method === "GET";
    const template = `/api/v1${route}`;
    const rpc = `/api/rpc/${path.join("/")}`;
    const pattern = template.replace(/\{(\+?)\w+\}/g, (_parameter, isRest) => (isRest ? ".+" : "[^/]+"));
    patterns.push({ template, isRoutine, method, pattern: new RegExp(`^${pattern}$`) });
    exact.set(rpc, { template: rpc, isRoutine });
  });
  // As in the router, a fixed word wins over a parameter.
  patterns.sort((one, other) => one.template.split("{").length - other.template.split("{").length);

  return (method, pathname) => {
    const folder = FOLDERS.find((each) => pathname.startsWith(each));
    return (
      exact.get(pathname) ??
      patterns.find((each) => each.method === method && each.pattern.test(pathname)) ?? {
        template: folder ? `${folder}*` : pageTemplate(pathname),
        isRoutine: true,
      }
    );
  };
}
