import { z } from "zod";
import { type SandboxKind, sandboxKindSchema } from "./test-results";

export const sandboxStatusSchema = z.object({
  kind: sandboxKindSchema,
  ready: z.boolean().describe("False when an engine that is running, or that BUGSMITH_SANDBOX names, doesn't work"),
  chosen_by_setting: z.boolean(),
  detail: z.string(),
});
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

/** A model's steps run as root and may install anything, so they are never run on the machine itself. */
export const mayRevise = (sandbox: SandboxKind): boolean => sandbox !== "local";

export const NEEDS_A_CONTAINER = "A model may revise the environment only where it is built in a container.";
