import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { traverseContractProcedures } from "@orpc/server";
import { plural } from "../../engine/base";
import {
  ADDRESS_HEADER,
  bears,
  type Context,
  clientAddress,
  errorBody,
  isSolo,
  isWorker,
  type Logger,
  type RateLimit,
  recognise,
  securityHeaders,
  whyForeign,
} from "../../platform";
import { homeOf, mayOpen, pageAccess, type Role, signInUrl, WORKER_API } from "../../platform/rules";
import { NONCE_HEADER, ORIGIN_HEADER } from "../handover";
import { router } from "../router";
import { countRequest } from "../system/metrics";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const SLOW_SECONDS = 1;
/** As nginx calls a request whose client left before its answer. */
const ABANDONED = 499;

/** The front door fills it in as it learns. */
interface Sender {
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

/** The same for everyone. */
const ASSET = /^\/(_next\/static\/|icon\.svg$|preview\.png$)/;
const DEV_TOOLS = /^\/(_next\/|__nextjs)/;

interface Door {
  operator: Context;
  bindsBeyondLoopback: boolean;
  isDev: boolean;
  rateLimit: RateLimit;
}

function turnAway({ pathname }: URL, seconds: number, response: ServerResponse): void {
  const message = `Too many requests. Try again in ${plural(seconds, "second")}.`;
  const isApi = pathname.startsWith("/api/");
  const type = isApi ? "application/json" : "text/plain";
  response.writeHead(429, { "retry-after": String(seconds), "content-type": type, "cache-control": "no-store" });
  response.end(isApi ? JSON.stringify(errorBody(pathname, 429, "TOO_MANY_REQUESTS", message)) : `${message}\n`);
}

/** What watches or works for the server must get through, even from an address that floods it. */
function isMachine(operator: Context, { pathname }: URL, authorization: string): boolean {
  if (pathname.startsWith(WORKER_API)) return isWorker(operator, authorization);
  return (
    pathname === "/api/health" || (pathname === "/api/v1/metrics" && bears(authorization, operator.config.metricsToken))
  );
}

/** Holds a page to its rule. Says whether Next is to render something, which may be a refusal in its place. */
function admitToPage(role: Role | null, url: URL, request: IncomingMessage, response: ServerResponse): boolean {
  if (mayOpen(role, url.pathname)) return true;

  if (pageAccess(url.pathname) === null) {
    request.url = "/not-found";
  } else if (role === null || url.pathname === "/") {
    url.searchParams.delete("_rsc");
    const location = url.pathname === "/" ? homeOf(role) : signInUrl(url.pathname + url.search);
    response.writeHead(303, { location, "cache-control": "no-store" }).end();
    return false;
  } else {
    request.url = `/forbidden${url.search}`;
    // Next sets 200 for any page that it finds.
    Object.defineProperty(response, "statusCode", { get: () => 403, set() {} });
  }
  return true;
}

/** What every request passes before Next sees it. False when it has been answered here. */
export function admit(door: Door, request: IncomingMessage, response: ServerResponse, sender: Sender): boolean {
  const { operator, bindsBeyondLoopback, isDev } = door;
  const { publicUrl, trustedProxies } = operator.config;
  const nonce = randomBytes(18).toString("base64");
  const headers = securityHeaders(nonce, isDev);
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);

  const forwardedFor = request.headers["x-forwarded-for"]?.toString();
  sender.address = clientAddress(request.socket.remoteAddress ?? "", forwardedFor, trustedProxies);

  const refusal = request.url?.startsWith("/")
    ? whyForeign(request, { isSolo: isSolo(operator, bindsBeyondLoopback), bindsBeyondLoopback, publicUrl })
    : "Bugsmith is not a proxy.";
  if (refusal) {
    response.writeHead(403, { "content-type": "text/plain" }).end(`${refusal}\n`);
    return false;
  }

  request.headers[ADDRESS_HEADER] = sender.address;
  request.headers[NONCE_HEADER] = nonce;
  request.headers[ORIGIN_HEADER] = publicUrl ?? `http://${request.headers.host}`;
  request.headers["content-security-policy"] = headers["content-security-policy"];

  // Next is given the path that was checked, with its dots resolved.
  const url = new URL(`http://bugsmith${request.url}`);
  request.url = url.pathname + url.search;
  const { cookie = "", authorization = "" } = request.headers;
  if (ASSET.test(url.pathname) || (isDev && DEV_TOOLS.test(url.pathname))) return true;
  if (isMachine(operator, url, authorization)) return true;

  const { services } = recognise(operator, bindsBeyondLoopback, new Headers({ cookie, authorization }));
  const { role, account_id } = services.caller;
  if (account_id !== null) sender.account = services.actor;
  // In solo use there is nobody else to make room for.
  const seconds = services === operator ? 0 : door.rateLimit(account_id, sender.address);
  if (seconds > 0) {
    turnAway(url, seconds, response);
    return false;
  }
  // The API has rules of its own.
  return url.pathname.startsWith("/api/") || admitToPage(role, url, request, response);
}
