import type { Page } from "@playwright/test";
import type { Role } from "../../server/platform/rules/accounts";
import { bugsmith } from "./cli";

export const PASSWORD = "a long test password";

/** Adds an account through the CLI, with `PASSWORD`. A server may be running on the same data. */
export async function addUser({ data }: { data: string }, email: string, role: Role): Promise<void> {
  const args = ["user", "add", email, "--role", role, "--password-stdin"];
  const { status, stderr } = await bugsmith(args, { data, stdin: `${PASSWORD}\n` });
  if (status !== 0) throw new Error(stderr);
}

export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed if it is JSON, and otherwise text. */
  // biome-ignore lint/suspicious/noExplicitAny: its shape is what the tests check
  body: any;
}

/** Takes a request as "/me" or "POST /tokens", under /api/v1. */
export type Client = (request: string, body?: unknown) => Promise<Answer>;

/** With no headers, it is nobody. */
export function clientOf({ url }: { url: string }, headers: Record<string, string> = {}): Client {
  return async (request, body) => {
    const [path, method = "GET"] = request.split(" ").reverse();
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(isJson && { "content-type": "application/json" }), ...headers },
      body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
    });
    const answersJson = response.headers.get("content-type")?.startsWith("application/json");
    const { status } = response;
    return { status, headers: response.headers, body: await (answersJson ? response.json() : response.text()) };
  };
}

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });

export const cookieFrom = ({ headers }: Answer): Record<string, string> => ({
  cookie: headers.get("set-cookie")?.split(";")[0] ?? "",
});

/** A client with a session of its own. */
export async function signIn(server: { url: string }, email: string, password = PASSWORD): Promise<Client> {
  const answer = await clientOf(server)("POST /sign-in", { email, password });
  if (answer.status !== 200) throw new Error(answer.body.message);
  return clientOf(server, cookieFrom(answer));
}

/** Gives a page's browser a session, without the form. */
export async function signInPage(page: Page, { url }: { url: string }, email: string): Promise<void> {
  const response = await page.request.post(`${url}/api/v1/sign-in`, { data: { email, password: PASSWORD } });
  if (!response.ok()) throw new Error(await response.text());
}
