import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { plural } from "../../engine/base";
import type { Context, RateLimit } from "../../platform";
import {
  ADDRESS_HEADER,
  bears,
  clientAddress,
  errorBody,
  isSolo,
  isWorker,
  recognise,
  securityHeaders,
  whyForeign,
} from "../../platform";
import { homeOf, mayOpen, pageAccess, type Role, signInUrl, WORKER_API } from "../../platform/rules";
import { NONCE_HEADER, ORIGIN_HEADER } from "../handover";
import type { Sender } from "./record-requests";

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
