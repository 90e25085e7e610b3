import { desc, eq, lt } from "drizzle-orm";
import { deliveries } from "../../../db/schema";
import { orNotFound, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import type { DeliveryView, WebhookView } from "../views/webhook";
import { type Delivery, queueDelivery } from "./outbox";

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
    const delivery = orNotFound(db.select().from(deliveries).where(eq(deliveries.id, id)).get(), `delivery ${id}`);
    if (delivery.state === "delivered") throw new Refusal("conflict", `Delivery ${id} has arrived already.`);
    const again = { state: "waiting", due_at: Date.now(), ended_at: null } as const;
    db.update(deliveries).set(again).where(eq(deliveries.id, id)).run();
    audit(context, "webhook.retry", id);
    return viewDelivery({ ...delivery, ...again });
  });
}
