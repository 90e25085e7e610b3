import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { sha256 } from "../../server/engine/base/hash";

export const HUB_TOKEN = "hf_zzOnlyTheStandInKnowsThis";

interface Dataset {
  private: boolean;
  files: Record<string, Buffer>;
}

/** The Hub's calls for creating a dataset and committing to it, with Parquet in Git LFS. The token owns `acme`. */
export async function startHub() {
  const datasets: Record<string, Dataset> = {};
  const large = new Map<string, Buffer>();

  function answer({ method, url = "", headers }: IncomingMessage, body: Buffer): [number, object] {
    if (method === "PUT") {
      if (url !== `/storage/${sha256(body)}`) return [400, { error: "Wrong checksum" }];
      large.set(sha256(body), body);
      return [200, {}];
    }
    if (headers.authorization !== `Bearer ${HUB_TOKEN}`) return [401, { error: "Invalid credentials" }];
    const [sent, ...lines] = String(body)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    if (url === "/api/repos/create") {
      const name = `${sent.organization}/${sent.name}`;
      if (sent.organization !== "acme" || sent.type !== "dataset") return [403, { error: "You may not create it" }];
      if (datasets[name]) return [409, { error: "You already created this dataset repo" }];
      datasets[name] = { private: sent.private ?? sent.visibility === "private", files: {} };
      return [200, { url: `${origin}/datasets/${name}` }];
    }
    const [, name, call] =
      /^(?:\/api)?\/datasets\/([^/]+\/[^/]+?)(?:\.git)?\/(preupload|commit|info)\//.exec(url) ?? [];
    if (!datasets[name]) return [404, { error: "Repository not found" }];
    if (call === "preupload") {
      const modeOf = (path: string) => (path.endsWith(".parquet") ? "lfs" : "regular");
      return [200, { files: sent.files.map(({ path }: { path: string }) => ({ path, uploadMode: modeOf(path) })) }];
    }
    if (call === "info") {
      const objects = sent.objects.map((object: { oid: string }) =>
        large.has(object.oid)
          ? object
          : { ...object, actions: { upload: { href: `${origin}/storage/${object.oid}` } } },
      );
      return [200, { transfer: "basic", objects }];
    }
    for (const { key, value } of lines) {
      const bytes = key === "file" ? Buffer.from(value.content, value.encoding) : large.get(value.oid);
      if (!bytes) return [422, { error: `${value.path} was never uploaded` }];
      datasets[name].files[value.path] = bytes;
    }
    return [200, { commitOid: sha256(body).slice(0, 40), commitUrl: `${origin}/datasets/${name}` }];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, await buffer(request));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, datasets, env: { HF_ENDPOINT: origin, HF_TOKEN: HUB_TOKEN }, close: () => void server.close() };
}
