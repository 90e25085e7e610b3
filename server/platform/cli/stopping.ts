import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import { constants } from "node:os";
import { format } from "node:util";
import type { Logger } from "../logger";

/** Less than the ten seconds that Docker waits before it kills. */
const GRACE_SECONDS = 8;
/** One Ctrl-C arrives twice under npm, which passes on what the terminal sent to both. */
const ECHO_MS = 500;

/** Gives a function that stops taking connections, and waits a while for the requests under way. */
export function closingGently(server: Server, log: Logger): () => Promise<void> {
  const underWay = new Set<ServerResponse>();
  let isClosing = false;
  const closeIfIdle = (): void => {
    if (isClosing && underWay.size === 0) server.closeAllConnections();
  };
  server.prependListener("request", (_request, response) => {
    if (isClosing) response.shouldKeepAlive = false;
    underWay.add(response);
    response.once("close", () => {
      underWay.delete(response);
      closeIfIdle();
    });
  });

  return async () => {
    isClosing = true;
    const closed = once(server.close(), "close");
    for (const response of underWay) response.shouldKeepAlive = false;
    closeIfIdle();
    const deadline = setTimeout(() => {
      log.warn({ requests: underWay.size, seconds: GRACE_SECONDS }, "Requests outlasted the stop, and were cut off");
      server.closeAllConnections();
    }, GRACE_SECONDS * 1000);
    await closed;
    clearTimeout(deadline);
  };
}

/** Call it once a stop has begun. */
export function endAtNextSignal(log: Logger): void {
  const since = performance.now();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      if (performance.now() - since < ECHO_MS) return;
      log.warn({ signal }, "Ended at once");
      process.exit(128 + constants.signals[signal]);
    });
  }
}

/** Sends what libraries print, and what ends the process, to the log, so that it stays one record a line. */
export function logProcess(log: Logger): void {
  console.warn = (...said) => log.warn({ said: format(...said) }, "A library warned");
  console.error = (...said) => {
    const err = said.find((each) => each instanceof Error);
    log.error(err ? { err } : { said: format(...said) }, "A library met an error");
  };
  process.on("uncaughtExceptionMonitor", (err) => log.error({ err }, "An error was not handled"));
}
