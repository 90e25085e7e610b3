import { randomUUID } from "node:crypto";
import { desc, eq, lt } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { deliveries } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import type { Setting } from "../rules/storage";
import type { EventType } from "../rules/webhook";
import { readSetting, writeSetting } from "../settings";
import type { DeliveryView, WebhookView } from "../views/webhook";

const HAS_WEBHOOK: Setting<boolean> = { name: "has_webhook", initial: false };

export type Delivery = typeof deliveries.$inferSelect;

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
