import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { download } from "../../server/engine/host/download";
import { proxyFor, routeRequests } from "../../server/engine/host/http";
import { bugsmith, temporaryFolder, type Variables } from "../support/cli";
import { issueFolder } from "../support/issues";
import { writeFiles } from "../support/repositories";

const folder = temporaryFolder();
const inFolder = (name: string) => join(folder, name);
const portOf = (server: Server) => (server.address() as AddressInfo).port;
const LOGIN = `Basic ${Buffer.from("me:p@ss-word").toString("base64")}`;

let seen: string[] = [];
let [plain, secure, proxy]: Server[] = [];

beforeAll(async () => {
  const certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=service.test -addext";
  execFileSync("openssl", [...certificate.split(" "), "subjectAltName=DNS:service.test"], {
    cwd: folder,
    stdio: "pipe",
  });
  writeFiles(folder, {
    "issue.md": "# It breaks",
    // The command asks no name server, so a request that misses the proxy stays on this machine.
    "names.cjs": `const dns = require("node:dns"), { lookup } = dns;
      dns.lookup = (_name, ...rest) => lookup("127.0.0.1", ...rest);`,
  });
  const nothingHere: RequestListener = (_request, response) => {
    seen.push("server");
    response.writeHead(404).end("{}");
  };
  plain = createServer(nothingHere);
  secure = createTlsServer({ key: readFileSync(inFolder("key")), cert: readFileSync(inFolder("cert")) }, nothingHere);
  proxy = createServer((request, response) => {
    seen.push(`proxy ${request.url}`);
    response.writeHead(request.headers["proxy-authorization"] === LOGIN ? 404 : 407).end("{}");
  }).on("connect", (request, client) => {
    seen.push(`tunnel ${request.url}`);
    client.on("error", () => {});
    if (request.url?.startsWith("dropped.test")) return void client.end();
    if (request.headers["proxy-authorization"] !== LOGIN) return void client.end("HTTP/1.1 407 Sign in\r\n\r\n");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(connect(portOf(secure), "127.0.0.1").on("error", () => {})).pipe(client);
  });
  await Promise.all([plain, secure, proxy].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
});
beforeEach(() => {
  seen = [];
});
afterAll(() => {
  for (const server of [plain, secure, proxy]) server.close().closeAllConnections();
});

const proxyUrl = (password = "p%40ss-word") => `http://me:${password}@127.0.0.1:${portOf(proxy)}`;
const secureUrl = () => `https://service.test:${portOf(secure)}`;
const tunnel = () => `tunnel service.test:${portOf(secure)}`;

function run(args: string[], env: Variables, data = temporaryFolder()) {
  const machines = Object.keys(process.env).filter((name) => /_proxy$/i.test(name));
  return bugsmith([...args, "--json"], {
    data,
    env: {
      ...Object.fromEntries(machines.map((name) => [name, undefined])),
      NODE_OPTIONS: `--require=${inFolder("names.cjs")}`,
      NODE_EXTRA_CA_CERTS: inFolder("cert"),
      ...env,
    },
  });
}

const FROM_PYPI = ["reproduce", "--package=pypi:pkg", "--buggy=1", "--fixed=2", `--issue=${inFolder("issue.md")}`];

test("GitHub and the model are asked through HTTPS_PROXY, with its login", async () => {
  const data = temporaryFolder();
  await run(["discover", "--repo=acme/agent"], { HTTPS_PROXY: proxyUrl(), GITHUB_API_URL: secureUrl() });
  expect(seen.slice(0, 2)).toEqual([tunnel(), "server"]);

  seen = [];
  await run(["import", issueFolder({ number: 1 })], {}, data);
  const model = { BUGSMITH_LLM_BASE_URL: secureUrl(), BUGSMITH_LLM_MODEL: "any" };
  await run(["judge"], { https_proxy: proxyUrl(), ...model }, data);
  expect(seen.slice(0, 2)).toEqual([tunnel(), "server"]);
});

test("a plain address is asked of http_proxy with no tunnel, and loopback is asked directly", async () => {
  const { stdout } = await run(FROM_PYPI, { http_proxy: proxyUrl(), UV_DEFAULT_INDEX: "http://service.test:8099" });
  expect(stdout).toContain("The Python index has no pkg.");
  await run(FROM_PYPI, { http_proxy: proxyUrl(), UV_DEFAULT_INDEX: `http://127.0.0.1:${portOf(plain)}` });
  expect(seen).toEqual(["proxy http://service.test:8099/pkg/", "server"]);
});

test.each([
  ["https://service.test:8099", "the proxy answered 407"],
  ["http://service.test:8099", "(407)"],
  ["https://dropped.test:8099", "the proxy failed"],
])("a proxy that turns down %s is asked once, and named as the cause", async (url, cause) => {
  routeRequests({ HTTPS_PROXY: proxyUrl("wrong"), HTTP_PROXY: proxyUrl("wrong") });
  await expect(download(url, 30, new AbortController().signal)).rejects.toThrow(cause);
  expect(seen).toHaveLength(1);
});

test.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "other.com, example.com", false],
  ["https://api.example.com", ".EXAMPLE.com", false],
  ["https://example.com", "*.example.com", false],
  ["https://notexample.com", "example.com", true],
  ["https://example.com", "example.com:443", false],
  ["https://example.com:8443", "example.com:443", true],
  ["https://example.com", "a.com *", false],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "192.0.2.0/99,198.51.100.0/24,2.7", true],
  ["https://[2001:db8::1]", "2001:db8::1", false],
  ["https://[2001:db8::1]:8", "[2001:db8::1]:8", false],
  ["https://localhost", "", false],
  ["https://127.1.2.3", "", false],
  ["https://[::1]", "", false],
  ["http://example.com", "", false],
])("%s with NO_PROXY=%j is proxied: %s", (url, exceptions, isProxied) => {
  for (const name of ["no_proxy", "NO_PROXY"]) {
    const found = proxyFor(new URL(url), { https_proxy: "", HTTPS_PROXY: "proxy.test:3128", [name]: exceptions });
    expect(found).toBe(isProxied ? "http://proxy.test:3128/" : null);
  }
});

test("a proxy of another kind is refused by its variable's name, and never passed by", () => {
  const asking = () => proxyFor(new URL("https://example.com"), { HTTPS_PROXY: "socks5://me:secret@proxy.test" });
  expect(asking).toThrow(/^HTTPS_PROXY must be an http:\/\/ or https:\/\/ address$/);
});
