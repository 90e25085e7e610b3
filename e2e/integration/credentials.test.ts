import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { addIssue, addSource } from "../../server/collect/discovery/sources";
import { listActiveJobs, listJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { addBug } from "../../server/reproduce/candidates/add";
import { temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { writeFiles } from "../support/repositories";
import { Installation } from "./installation";
import { member } from "./team";

const SECRET = "the-operators-secret";
const FOR_ADMINS = expect.stringContaining("only an admin");

function team(settings: Record<string, string>) {
  const { context, ports } = new Installation(settings).open();
  const [curator, admin] = (["curator", "admin"] as const).map((role) => {
    member(context, role);
    return { ...context, caller: { ...context.caller, role } };
  });
  const isFinished = () => listActiveJobs(context).length === 0;
  const finish = () => work(context, ports, { id: "worker", signal: new AbortController().signal, isFinished });
  return { context, curator, admin, finish };
}

/** A repository host and registry that has nothing, and keeps the credentials that it is offered. */
async function lockedServer() {
  const offered: string[] = [];
  const server = createServer(({ headers: { authorization = "" } }, response) => {
    const login = authorization.startsWith("Basic ") ? atob(authorization.slice(6)) : authorization;
    offered.push(login);
    response.writeHead(login.includes(SECRET) ? 404 : 401, { "www-authenticate": 'Basic realm="all"' }).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, offered };
}

const RELEASES = { package: "inner", buggy: "1.0.0", fixed: "1.0.1" };

test.for([
  ["git", ".gitconfig", `[credential]\nhelper = "!echo username=me; echo password=${SECRET}; :"`],
  ["git", ".gitconfig", `[http "http://HOST/"]\nextraHeader = Authorization: Bearer ${SECRET}`],
  ["git", ".gitconfig", `[url "http://me:${SECRET}@HOST/"]\ninsteadOf = http://HOST/`],
  ["git", ".netrc", `machine 127.0.0.1 login me password ${SECRET}`],
  ["npm", ".npmrc", `//HOST/:_authToken=${SECRET}`],
])("a fetch with %s gets the credential in %s only once an admin has named its source", async ([kind, file, text]) => {
  const { host, offered } = await lockedServer();
  const HOME = writeFiles(temporaryFolder(), { [file]: `${text.replaceAll("HOST", host)}\n` });
  const { curator, admin, finish } = team({
    HOME,
    GIT_CONFIG_GLOBAL: `${HOME}/.gitconfig`,
    GITHUB_API_URL: `http://${host}`,
    npm_config_registry: `http://${host}/`,
    npm_config_userconfig: `${HOME}/.npmrc`,
  });
  const source = kind === "git" ? { kind, repo: `http://${host}/acme/inner.git`, fix: "main" } : { kind, ...RELEASES };
  const bug = { source, issue: "# A bug\n\nIt fails.", test: { name: "a.test.js", content: "assert(it);" } };

  addBug(curator, bug);
  await finish();
  expect(offered.length).toBeGreaterThan(0);
  expect(offered.join()).not.toContain(SECRET);
  addBug(admin, bug);
  await finish();
  expect(offered.join()).toContain(SECRET);
});

test("a private repository that the token opens is read only once an admin has named it", async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  github.addRepository({ name: "acme/inner", private: true, readme: "Plans", topics: ["agents"], stars: 100 });
  const { context, curator, admin, finish } = team({ GITHUB_API_URL: github.url, GITHUB_TOKEN: "ghp_notARealToken" });

  addIssue(curator, "acme/inner#1");
  addSource(curator, { kind: "list", value: "acme/inner" });
  addSource(curator, { kind: "search", value: "topic:agents" });
  await finish();
  expect(listJobs(context).flatMap(({ error }) => error ?? [])).toEqual([FOR_ADMINS, FOR_ADMINS]);
  expect(github.requests.filter(({ path }) => path.startsWith("/repos/acme/inner/"))).toEqual([]);

  addIssue(admin, "ACME/inner#1");
  await finish();
  expect(github.requests.map(({ path }) => path)).toContain("/repos/acme/inner/issues/1");
});
