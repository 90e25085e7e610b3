import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { create as createTar } from "tar";
import { temporaryFolder, type Variables } from "./cli";
import { type Files, writeFiles } from "./repositories";

export interface PackageRelease {
  manifest: { name: string; version: string } & Record<string, unknown>;
  published: string;
  files: Files;
}

/** Points npm at a loopback port, with an empty cache and none of the user's settings. */
function npmAt(port: number): Variables {
  return {
    npm_config_registry: `http://127.0.0.1:${port}/`,
    npm_config_cache: temporaryFolder(),
    npm_config_userconfig: join(temporaryFolder(), "npmrc"),
    npm_config_noproxy: "127.0.0.1",
    npm_config_fetch_retries: "0",
  };
}

/** A loopback port that refuses connections. It is the near end of an open one, so nothing else is given it. */
export async function closedPort(): Promise<number> {
  const server = createTcpServer((socket) => socket.unref()).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  const client = connect({
    port: (server.address() as AddressInfo).port,
    host: "127.0.0.1",
    localAddress: "127.0.0.1",
  });
  await once(client, "connect");
  return client.unref().localPort as number;
}

export async function offline(): Promise<Variables> {
  return npmAt(await closedPort());
}

function pack({ manifest, files }: PackageRelease): Promise<Buffer> {
  const cwd = temporaryFolder();
  writeFiles(join(cwd, "package"), { "package.json": `${JSON.stringify(manifest, null, 2)}\n`, ...files });
  return createTar({ cwd, gzip: true, portable: true }, ["package"]).concat();
}

/** An npm registry on loopback that has these releases, oldest first, and nothing else. */
export async function startRegistry(releases: readonly PackageRelease[]): Promise<{ env: Variables; close(): void }> {
  const routes = new Map<string, Buffer | string>();
  const server = createServer((request, response) => {
    const body = routes.get(decodeURIComponent(request.url ?? ""));
    response.writeHead(body ? 200 : 404).end(body ?? '{"error":"Not found"}');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;

  for (const release of releases) {
    const { name, version } = release.manifest;
    const tarball = await pack(release);
    const path = `/${name}/-/${version}.tgz`;
    const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
    const dist = { tarball: `http://127.0.0.1:${port}${path}`, integrity };
    const earlier = JSON.parse(String(routes.get(`/${name}`) ?? "{}"));
    const packument = {
      name,
      "dist-tags": { latest: version },
      versions: { ...earlier.versions, [version]: { ...release.manifest, dist } },
      time: { ...earlier.time, [version]: release.published },
    };
    routes.set(path, tarball).set(`/${name}`, JSON.stringify(packument));
  }
  return { env: npmAt(port), close: () => server.close().closeAllConnections() };
}
