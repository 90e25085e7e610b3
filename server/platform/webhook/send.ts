import { createHmac } from "node:crypto";
import { fetchWhole, TimedOut } from "../../engine/host";
import type { Config } from "../config";
import type { Webhook } from "../ports/webhook";
import { DELIVERY_TIMEOUT_SECONDS } from "../rules/webhook";

const BASE64_PREFIX = "whsec_";

/** As the Standard Webhooks specification has it, so that its libraries can check it. */
export function signature(secret: string, id: string, timestamp: string, body: string): string {
  const key = secret.startsWith(BASE64_PREFIX) ? Buffer.from(secret.slice(BASE64_PREFIX.length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

function describeStatus(status: number): string {
  const isRedirect = status >= 300 && status < 400;
  return `It answered with status ${status}${isRedirect ? ", and redirects are not followed" : ""}.`;
}

/** Only the code, since a message may repeat the address. */
function describeLoss(error: unknown): string {
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return `The connection failed${code ? ` (${code})` : ""}.`;
}

export function createWebhook(settings: Config["webhook"], timeoutSeconds = DELIVERY_TIMEOUT_SECONDS): Webhook {
  return {
    async send({ id, body }, signal) {
      if (!settings) return "BUGSMITH_WEBHOOK_URL is not set.";
      const timestamp = String(Math.floor(Date.now() / 1000));
      const headers = {
        "content-type": "application/json",
        "user-agent": "Bugsmith",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signature(settings.secret, id, timestamp, body),
      };
      try {
        const request = { method: "POST", redirect: "manual", body, headers } as const;
        const { ok, status } = await fetchWhole(settings.url, request, {
          seconds: timeoutSeconds,
          maxBytes: 0,
          signal,
        });
        return ok ? null : describeStatus(status);
      } catch (error) {
        signal.throwIfAborted();
        return error instanceof TimedOut ? `It gave no answer in ${timeoutSeconds} s.` : describeLoss(error);
      }
    },
  };
}
