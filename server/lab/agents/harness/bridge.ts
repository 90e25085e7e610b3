import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http2";
import { connect } from "node:net";
import { Duplex, pipeline } from "node:stream";
import { CouldNotRun, word } from "../../../engine/base";
import { complaintIn, watched } from "../../../engine/host";
import { KITS, type Shell } from "../../../engine/ports";

const MOST_CONNECTIONS = 64;
const START_SECONDS = 120;

/** It takes connections on the container's loopback, and sends each out as one stream of HTTP/2 on standard output. */
const INSIDE = [
  // A model that ends every process called node should not cut itself off.
  'process.title = "bugsmith-bridge";',
  "const pipe = stream.Duplex.from({ readable: process.stdin, writable: process.stdout });",
  'const session = http2.connect("http://relay", { createConnection: () => pipe }).on("close", () => process.exit());',
  'const carry = (socket) => stream.pipeline(socket, session.request({ ":method": "POST" }), socket, () => {});',
  'const announce = () => session.request({ ":path": "/" + server.address().port });',
  'const server = net.createServer({ noDelay: true }, carry).listen(0, "127.0.0.1", announce);',
].join(" ");

/**
 * Gives a container with no network a port that leads to the relay's, and nowhere else: whatever comes through the
 * pipe, the machine's end connects only to that one port. It gives the port inside.
 */
export async function openBridge(
  shell: Shell,
  relayPort: number,
  signal: AbortSignal,
): Promise<{ port: number; close(): void }> {
  const [program = "", ...args] = shell.attached();
  const command = `NODE_OPTIONS= exec ${KITS}/bridge/bin/node -e ${word(INSIDE)}`;
  const child = watched(() =>
    spawn(program, [...args, command], { env: shell.env as NodeJS.ProcessEnv, detached: true }),
  );
  let complaint = "";
  child.stderr.on("data", (text) => {
    complaint = (complaint + text).slice(-2000);
  });
  const pipe = Duplex.from({ readable: child.stdout, writable: child.stdin }).on("error", () => {});
  const close = (): void => {
    pipe.destroy();
    child.kill("SIGKILL");
  };

  const server = createServer({ settings: { maxConcurrentStreams: MOST_CONNECTIONS } });
  server.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (stream.destroyed) return;
    const isAnnouncement = headers[":method"] === "GET";
    stream.respond({}, { endStream: isAnnouncement });
    if (isAnnouncement) server.emit("announced", Number(headers[":path"]?.slice(1)));
    else pipeline(stream, connect({ port: relayPort, host: "127.0.0.1", noDelay: true }), stream, () => {});
  });
  server.emit("connection", pipe);

  const fail = (): boolean => server.emit("announced", 0);
  const deadline = setTimeout(fail, START_SECONDS * 1000);
  child.once("close", fail).once("error", fail);
  const [port] = await once(server, "announced", { signal }).catch(() => [0]);
  clearTimeout(deadline);
  if (port) return { port, close };
  close();
  signal.throwIfAborted();
  throw new CouldNotRun("engine_down", `The relay could not be led into the container: ${complaintIn(complaint)}`);
}
