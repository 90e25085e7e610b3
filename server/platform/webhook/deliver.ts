import { createHmac, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { and, desc, eq, inArray, lt, lte, or, sql } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { deliveries } from "../../../db/schema";
import { DAY_MS, Refusal } from "../../engine/base";
import { fetchWhole, TimedOut } from "../../engine/host";
import type { Config } from "../config";
import { atomically, atomicallyWhenFree, audit, authorise, type Context, type Ports } from "../context";
import { DELIVERY_TIMEOUT_SECONDS, type EventType, isLocked, type Setting, waitAfter } from "../rules";
import { readSetting, writeSetting } from "../settings";
import type { DeliveryView, WebhookView } from "../views/work";

const HAS_WEBHOOK: Setting<boolean> = { name: "has_webhook", initial: false };

type Delivery = typeof deliveries.$inferSelect;

export const isWebhookNoted = (context: Context): boolean =>
  readSetting(context, HAS_WEBHOOK) === (context.config.webhook !== null);

/** The server notes whether it has a webhook, so that a command run without its settings still records events. */
export function noteWebhook(context: Context): void {
  if (isWebhookNoted(context)) return;
  atomically(context, () => writeSetting(context, HAS_WEBHOOK, context.config.webhook !== null));
}

export function queueDelivery({ db }: Context, type: EventType, data: Delivery["data"]): Delivery {
  return db.insert(deliveries).values({ event_id: randomUUID(), type, data, failures: [] }).returning().get();
}

/** Call it in the transaction of the event. `describe` gives only what the public may see, or null to tell nothing. */
export function announce(context: Context, type: EventType, describe: () => Delivery["data"] | null): void {
  const data = (context.config.webhook !== null || readSetting(context, HAS_WEBHOOK)) && describe();
  if (data) queueDelivery(context, type, data);
}

const PAGE = 10;

function viewDelivery({ due_at, ...delivery }: Delivery): DeliveryView {
  const isRetrying = delivery.state === "waiting" && delivery.failures.length > 0;
  return { ...delivery, next_attempt_at: isRetrying ? new Date(due_at).toISOString() : null };
}

export function getWebhook(context: Context, before?: number): WebhookView {
  authorise(context, "curator");
  const { webhook } = context.config;
  const rows = context.db
    .select()
    .from(deliveries)
    .where(before === undefined ? undefined : lt(deliveries.id, before))
    .orderBy(desc(deliveries.id))
    .limit(PAGE + 1)
    .all();
  return {
    host: webhook && new URL(webhook.url).host,
    deliveries: rows.slice(0, PAGE).map(viewDelivery),
    older: rows.length > PAGE ? (rows[PAGE - 1]?.id ?? null) : null,
  };
}

function requireWebhook({ config }: Context): void {
  if (config.webhook) return;
  throw new Refusal("conflict", "Set BUGSMITH_WEBHOOK_URL and BUGSMITH_WEBHOOK_SECRET, and start Bugsmith again.");
}

/** It goes through the outbox and the worker, as every event does. */
export function sendTestEvent(context: Context): DeliveryView {
  authorise(context, "admin");
  requireWebhook(context);
  return atomically(context, () => {
    const delivery = queueDelivery(context, "test", {});
    audit(context, "webhook.test", delivery.id);
    return viewDelivery(delivery);
  });
}

/** Makes the next attempt now. One that was given up gets one more. */
export function retryDelivery(context: Context, id: number): DeliveryView {
  authorise(context, "admin");
  requireWebhook(context);
  const { db } = context;
  return atomically(context, () => {
    const delivery = finderOf(deliveries, "delivery")(context, id);
    if (delivery.state === "delivered") throw new Refusal("conflict", `Delivery ${id} has arrived already.`);
    const again = { state: "waiting", due_at: Date.now(), ended_at: null } as const;
    db.update(deliveries).set(again).where(eq(deliveries.id, id)).run();
    audit(context, "webhook.retry", id);
    return viewDelivery({ ...delivery, ...again });
  });
}

export interface Webhook {
  /** Signs and posts an event. Gives why it was not accepted, in words that hold no secret, or null. */
  send(event: { id: string; body: string }, signal: AbortSignal): Promise<string | null>;
}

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

export function createWebhook(
  settings: NonNullable<Config["webhook"]>,
  timeoutSeconds = DELIVERY_TIMEOUT_SECONDS,
): Webhook {
  return {
    async send({ id, body }, signal) {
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

const LEASE_MS = 2 * DELIVERY_TIMEOUT_SECONDS * 1000;
const KEPT_DAYS = 30;

/** Its lease is what makes it at least once: if this process dies, the delivery falls due again. */
function leaseNext({ db }: Context, now: number): Delivery | undefined {
  // Its waits outlast a restart, so they go by the calendar. One that began in the future shows a clock set back.
  const beganLater = sql`${deliveries.failures} ->> '$[#-1].at' > ${new Date(now).toISOString()}`;
  const isDue = and(eq(deliveries.state, "waiting"), or(lte(deliveries.due_at, now), beganLater));
  const next = db.select({ id: deliveries.id }).from(deliveries).where(isDue).orderBy(deliveries.due_at).limit(1);
  // Looking first spares an idle worker the write lock.
  if (!next.get()) return undefined;
  return db
    .update(deliveries)
    .set({ due_at: now + LEASE_MS })
    .where(inArray(deliveries.id, next))
    .returning()
    .get();
}

function afterAttempt({ type, failures: earlier }: Delivery, error: string | null, now: number): Partial<Delivery> {
  const at = new Date(now).toISOString();
  if (error === null) return { state: "delivered", ended_at: at };
  const failures = [...earlier, { at, error }];
  const wait = waitAfter(type, failures.length);
  return wait === null ? { failures, state: "failed", ended_at: at } : { failures, due_at: now + wait };
}

/** Makes one attempt at the delivery that has been due longest. False if none is due. */
export async function deliverNext(
  context: Context,
  webhook: Webhook,
  signal: AbortSignal,
  clock = Date.now,
): Promise<boolean> {
  const { db, log } = context;
  const delivery = leaseNext(context, clock());
  if (!delivery) return false;
  const { event_id: id, type, created_at: timestamp, data } = delivery;
  const error = await webhook.send({ id, body: JSON.stringify({ id, type, timestamp, data }) }, signal);

  const isStillHeld = and(eq(deliveries.id, delivery.id), eq(deliveries.due_at, delivery.due_at));
  const ended = afterAttempt(delivery, error, clock());
  await atomicallyWhenFree(context, signal, () => db.update(deliveries).set(ended).where(isStillHeld).run());
  if (error === null) log.info({ event: id, type }, "An event was delivered");
  else log.warn({ event: id, type, attempt: delivery.failures.length + 1, reason: error }, "A delivery failed");
  return true;
}

export function forgetOldDeliveries({ db }: Context, now = Date.now()): void {
  db.delete(deliveries)
    .where(lt(deliveries.ended_at, new Date(now - KEPT_DAYS * DAY_MS).toISOString()))
    .run();
}

const POLL_MS = 1000;

/** Empties the outbox until it is stopped. It takes no job's slot, so a slow receiver holds up no work. */
export async function keepDelivering(context: Context, _ports: Ports, signal: AbortSignal): Promise<void> {
  if (!context.config.webhook) return;
  const webhook = createWebhook(context.config.webhook);
  let nextTidy = 0;
  while (!signal.aborted) {
    try {
      if (performance.now() >= nextTidy) {
        nextTidy = performance.now() + DAY_MS;
        forgetOldDeliveries(context);
      }
      if (await deliverNext(context, webhook, signal)) continue;
    } catch (err) {
      if (!signal.aborted && !isLocked(err)) context.log.error({ err }, "The outbox could not be worked on");
    }
    await sleep(POLL_MS);
  }
}
