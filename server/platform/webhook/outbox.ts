import { randomUUID } from "node:crypto";
import { deliveries } from "../../../db/schema";
import { atomically, type Context } from "../context";
import type { Setting } from "../rules/storage";
import type { EventType } from "../rules/webhook";
import { readSetting, writeSetting } from "../settings/stored-settings";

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
