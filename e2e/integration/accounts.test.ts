import { get } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../server/engine/base/hash";
import { steadyNow } from "../../server/engine/base/time";
import { listCurators } from "../../server/platform/accounts/read";
import { ATTEMPTS } from "../../server/platform/rules/accounts";
import { addUser, bearer, type Client, clientOf, cookieFrom, PASSWORD, signIn } from "../support/accounts";
import { bugsmith, temporaryFolder } from "../support/cli";
import { type Server, startServer } from "../support/server";
import { Installation } from "./installation";
import { member } from "./team";

const ADMIN = "admin@example.test";
const NEW_PASSWORD = "another test password";
const PAST = "2020-01-01T00:00:00.000Z";

describe("a server on loopback", () => {
  const app = new Installation();
  const { context } = app.open();
  const sqlite = context.db.$client;
  let server: Server;
  let nobody: Client, admin: Client;
  const secrets = [PASSWORD, NEW_PASSWORD];
  beforeAll(async () => {
    server = await startServer(app);
    nobody = clientOf(server);
  });
  afterAll(() => server.stop());

  test("is solo until an account is added beside it, and never through a proxy", async () => {
    expect((await nobody("/me")).body).toMatchObject({ solo: true, role: "admin", email: null });
    for (const name of ["x-forwarded-for", "forwarded", "x-real-ip"]) {
      expect((await clientOf(server, { [name]: "127.0.0.1" })("/instances")).status).toBe(403);
    }
    const curator = { email: "first@example.test", role: "curator", password: PASSWORD };
    expect((await nobody("POST /users", curator)).body.message).toContain("first account must be an admin");

    const args = ["user", "add", "First@Example.test", "--role", "curator", "--password-stdin", "--json"];
    expect(await bugsmith(args, { data: app.data, stdin: PASSWORD })).toMatchObject({
      json: { email: curator.email, role: "curator" },
      stderr: expect.stringContaining("--role admin"),
    });
    expect((await nobody("/me")).body).toEqual({ solo: false, role: null, email: null, actor: null });
    expect((await nobody("POST /users", { ...curator, email: ADMIN, role: "admin" })).status).toBe(401);

    await addUser(app, ADMIN, "admin");
    admin = await signIn(server, ADMIN);
    expect((await admin("/me")).body).toMatchObject({ role: "admin", actor: ADMIN });
    expect((await admin("POST /users", curator)).status).toBe(409);
    expect((await admin("POST /users", { ...curator, password: "short" })).status).toBe(400);
  });

  test("the last admin stays, and a new role or a disabling holds at once", async () => {
    for (const change of [{ role: "curator" }, { disabled: true }]) {
      expect((await admin(`PATCH /users/${ADMIN}`, change)).body.message).toContain("is the last admin");
    }
    const second = member(context, "admin", "second");
    const asSecond = clientOf(server, second.session);
    await asSecond("POST /invitations", { email: "friend@example.test", role: "admin" });
    await admin(`PATCH /users/${second.email}`, { role: "curator" });
    expect((await asSecond("/users")).status).toBe(403);
    expect((await admin("/invitations")).body).toEqual([]);
    expect(listCurators(context)).toEqual([ADMIN, "first@example.test", second.email]);

    await app.run("user", "disable", second.email);
    expect(listCurators(context)).not.toContain(second.email);
    await expect(signIn(server, second.email)).rejects.toThrow("The email or the password is wrong.");
    await admin(`PATCH /users/${second.email}`, { disabled: false });
    for (const headers of [second.session, second.token]) {
      expect((await clientOf(server, headers)("/tokens")).status).toBe(401);
    }
  });

  test("an invitation works once, and not after it expires, is revoked or is replaced", async () => {
    const invite = async () => {
      const { body } = await admin("POST /invitations", { email: "guest@example.test", role: "submitter" });
      secrets.push(body.link.replace(`${server.url}/invitation#`, ""));
      return { id: body.id, secret: secrets.at(-1) };
    };
    const accept = ({ secret }: { secret?: string }) =>
      nobody("POST /invitations/accept", { secret, password: PASSWORD, role: "admin" });

    const expired = await invite();
    sqlite.prepare("update invitations set expires_at = ?").run(PAST);
    expect((await accept(expired)).status).toBe(404);
    const revoked = await invite();
    await admin(`DELETE /invitations/${revoked.id}`);
    expect((await accept(revoked)).status).toBe(404);
    const [replaced, good] = [await invite(), await invite()];
    expect((await accept(replaced)).status).toBe(404);

    const [won, lost] = (await Promise.all([accept(good), accept(good)])).sort((a, b) => a.status - b.status);
    expect([won.status, lost.status]).toEqual([201, 404]);
    expect(won.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax$/);
    expect((await clientOf(server, cookieFrom(won))("/me")).body).toMatchObject({ role: "submitter" });
  });

  test("a token acts as its account until it is revoked or expires, and is nobody else's business", async () => {
    const owner = member(context, "submitter", "owner");
    const other = clientOf(server, member(context, "curator", "other").token);
    const own = clientOf(server, owner.session);
    const { id, token } = (await own("POST /tokens", { name: "script" })).body;
    const script = clientOf(server, bearer(token));
    expect((await script("/me")).body.email).toBe(owner.email);
    expect((await own("/tokens")).body[0]).toMatchObject({ id, last_used_at: expect.any(String) });
    expect((await clientOf(server, { cookie: `bugsmith_session=${token}` })("/me")).body.role).toBeNull();

    expect((await other(`DELETE /tokens/${id}`)).status).toBe(404);
    expect((await other(`/tokens?email=${owner.email}`)).status).toBe(403);
    expect((await other("POST /tokens", { name: "stolen", email: ADMIN })).status).toBe(403);
    await own(`DELETE /tokens/${id}`);
    expect((await script("/releases")).status).toBe(401);

    const { json } = await app.run("user", "token", "add", owner.email, "--name", "brief", "--days", "1");
    expect((await clientOf(server, bearer(json.token))("/me")).status).toBe(200);
    sqlite.prepare("update credentials set expires_at = ? where id = ?").run(PAST, json.id);
    expect((await clientOf(server, bearer(json.token))("/me")).status).toBe(401);
    secrets.push(token, json.token);
  });

  test("a new password ends the other sessions, a reset ends everything, and so does signing out", async () => {
    const { email, session, token } = member(context, "curator", "changer");
    const roleOf = async (client: Client) => (await client("/me")).body.role ?? null;
    const here = await signIn(server, email);
    expect((await here("PUT /me/password", { current: "wrong", password: NEW_PASSWORD })).status).toBe(400);
    await here("PUT /me/password", { current: PASSWORD, password: NEW_PASSWORD });
    const clients = [here, clientOf(server, session), clientOf(server, token)];
    expect(await Promise.all(clients.map(roleOf))).toEqual(["curator", null, "curator"]);

    const again = await signIn(server, email, NEW_PASSWORD);
    await again("POST /sign-out");
    expect(await roleOf(again)).toBeNull();
    await bugsmith(["user", "password", email, "--password-stdin"], { data: app.data, stdin: PASSWORD });
    expect(await Promise.all(clients.map(roleOf))).toEqual([null, null, null]);
    expect(await roleOf(await signIn(server, email))).toBe("curator");
  });

  test("guesses are limited even when sent at once, alike for an unknown email, and whatever address they claim", async () => {
    const guess = (email: string, index: number, password = "wrong") =>
      clientOf(server, { "x-forwarded-for": `192.0.2.${index}`, "x-bugsmith-address": `192.0.2.${index}` })(
        "POST /sign-in",
        { email, password },
      );
    const answersFor = async (email: string) =>
      (await Promise.all(Array.from({ length: 7 }, (_unused, index) => guess(email, index))))
        .map(({ status, body }) => `${status} ${body.message}`)
        .sort();
    const known = await answersFor(ADMIN);
    expect(known.map((answer) => answer.slice(0, 3)).join()).toBe("401,401,401,401,401,429,429");
    expect(await answersFor("unknown@example.test")).toEqual(known);

    const locked = await guess(ADMIN, 9, PASSWORD);
    expect([locked.status, Number(locked.headers.get("retry-after")) > 800]).toEqual([429, true]);
    sqlite.prepare("update password_attempts set at = at - ?").run(ATTEMPTS.windowMs);
    expect((await guess(ADMIN, 9, PASSWORD)).status).toBe(200);
  });

  test("the audit log names who did what, filters and pages, and no table holds a secret", async () => {
    const { entries } = (await admin("/audit-log?action=invitation&q=GUEST")).body;
    expect(entries.slice(0, 2)).toMatchObject([
      { actor: "guest@example.test", action: "invitation.accept", detail: { invited_by: ADMIN } },
      { actor: ADMIN, action: "invitation.create" },
    ]);
    const first = (await app.run("audit-log", "guest", "--action", "invitation", "--limit", "4")).json;
    const second = (await admin(`/audit-log?action=invitation&q=guest&limit=4&before=${first.older}`)).body;
    expect([[...first.entries, ...second.entries], second.older]).toEqual([entries, null]);

    const day = entries[0].created_at.slice(0, 10);
    const found = async (query: string) => (await admin(`/audit-log?action=invitation.accept&${query}`)).body.entries;
    expect(await found(`since=${day}&until=${day}&actor=guest@example.test`)).toEqual([entries[0]]);
    for (const query of ["until=2020-01-01", "since=2999-01-01", `actor=${ADMIN}`])
      expect(await found(query)).toEqual([]);

    const stored = sqlite.serialize();
    expect(stored.includes(ADMIN)).toBe(true);
    expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);
  });
});

describe("a server behind a proxy", () => {
  const SITE = "https://bench.example.test";
  const env = { BUGSMITH_PUBLIC_URL: SITE, BUGSMITH_TRUSTED_PROXIES: "127.0.0.0/8" };
  const app = new Installation(env);
  const { context } = app.open();
  const sqlite = context.db.$client;
  const { email, token } = member(context, "admin");
  let server: Server;
  beforeAll(async () => {
    const started = await startServer({ ...app, host: "0.0.0.0" });
    server = { ...started, url: started.url.replace("0.0.0.0", "127.0.0.1") };
  });
  afterAll(() => server.stop());

  const signInFrom = (address: string, as = email) =>
    clientOf(server, { origin: SITE, "x-forwarded-for": `198.51.100.1, ${address}` })("POST /sign-in", {
      email: as,
      password: PASSWORD,
    });

  test("won't start without an account", async () => {
    const result = await bugsmith(["serve", "--port=0"], { data: temporaryFolder(), env });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("bugsmith user add") });
  });

  test("has secure cookies, links to its public URL, and takes no request from another site", async () => {
    const answer = await signInFrom("192.0.2.1");
    expect(answer.headers.get("set-cookie")).toMatch(/^__Host-bugsmith_session=.*; Secure/);
    const from = (origin: string) => clientOf(server, { ...cookieFrom(answer), origin });
    expect((await from(SITE)("/sessions")).body[0]).toMatchObject({ name: "192.0.2.1", is_current: true });
    const invitation = { email: "guest@example.test", role: "admin" };
    expect((await from("https://other.example.test")("POST /invitations", invitation)).status).toBe(403);
    const invited = await from(SITE)("POST /invitations", invitation);
    expect([invited.body.link.split("#")[0], invited.headers.get("cache-control")]).toEqual([
      `${SITE}/invitation`,
      "no-store",
    ]);

    const headers = { host: "bench.example.test", "x-forwarded-proto": "https" };
    const page = await new Promise((resolve) =>
      get(`${server.url}/releases`, { headers }, (got) => resolve(got.resume().statusCode)),
    );
    expect(page).toBe(200);
  });

  test("limits one address across accounts, and one account across addresses", async () => {
    const fail = (times: number, row: (index: number) => string[]) => {
      const insert = sqlite.prepare("insert into password_attempts (email_hash, address, at) values (?, ?, ?)");
      for (let index = 0; index < times; index++) insert.run(...row(index), steadyNow());
    };
    fail(ATTEMPTS.address, (index) => [sha256(`${index}@example.test`), "192.0.2.7"]);
    expect([(await signInFrom("192.0.2.7")).status, (await signInFrom("192.0.2.8")).status]).toEqual([429, 200]);
    fail(ATTEMPTS.account, (index) => [sha256(email), `203.0.113.${index}`]);
    expect((await signInFrom("192.0.2.8")).status).toBe(429);
  });

  test("never falls back to solo use, even if its accounts are lost", async () => {
    sqlite.exec("delete from credentials; delete from accounts");
    expect((await clientOf(server)("/me")).body).toMatchObject({ solo: false, role: null });
    expect((await clientOf(server, token)("/users")).status).toBe(401);
  });
});
