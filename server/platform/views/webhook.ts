import { z } from "zod";
import { deliveryFailureSchema, deliveryStateSchema, eventTypeSchema } from "../rules/webhook";

export const deliveryView = z.object({
  id: z.number(),
  event_id: z.string().describe("What the receiver sees as its id"),
  type: eventTypeSchema,
  data: z.record(z.string(), z.unknown()),
  state: deliveryStateSchema,
  failures: z.array(deliveryFailureSchema),
  next_attempt_at: z.string().nullable(),
  created_at: z.string(),
  ended_at: z.string().nullable(),
});

export type DeliveryView = z.infer<typeof deliveryView>;

export const webhookView = z.object({
  host: z.string().nullable().describe("Null without a webhook. The rest of its address may be a secret"),
  deliveries: z.array(deliveryView),
  older: z.number().nullable().describe("Give it as `before` for the next page"),
});

export type WebhookView = z.infer<typeof webhookView>;
