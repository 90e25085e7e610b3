import { spawn } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { GIT_ENV } from "./history";

/** Git's smart HTTP protocol, for fetching only. As on GitHub, any commit can be asked for by its hash. */
export function serveGit(folder: string, request: IncomingMessage, response: ServerResponse): void {
  const isGreeting = request.method === "GET";
  const protocol = String(request.headers["git-protocol"] ?? "");
  const config = ["-c", "uploadpack.allowAnySHA1InWant=true", "-c", "uploadpack.allowFilter=true"];
  const args = [...config, "upload-pack", "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), folder];
  const git = spawn("git", args, { env: { ...GIT_ENV, GIT_PROTOCOL: protocol }, stdio: ["pipe", "pipe", "ignore"] });

  response.writeHead(200, {
    "content-type": `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}`,
  });
  if (isGreeting && !protocol.includes("version=2")) response.write("001e# service=git-upload-pack\n0000");
  const body = request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request;
  git.stdin.on("error", () => {});
  body.pipe(git.stdin);
  pipeline(git.stdout, response, () => git.kill());
}
