import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { jobs } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, enqueue, subjectOf } from "../../platform";
import { NOBODY, secretSchema } from "../../platform/rules";
import { withOwnChecksums } from "../downloads/read";
import { findRelease, getRelease } from "../releases/read";
import type { PushesView } from "../views/releases";
import { NO_HUB_TOKEN } from "./upload";

/** What is pushed is what anyone may download, whoever asks for it. */
export const asAnyone = (context: Context): Context => ({ ...context, caller: NOBODY });

export const pushSchema = z.object({
  name: z.string(),
  hub: z
    .string()
    .trim()
    .transform((given) => given.replace(/^https?:\/\/[^/]+\/datasets\/|\/$/g, ""))
    .pipe(z.string().regex(/^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/, "must be OWNER/DATASET")),
  private: z.boolean().default(false).describe("For a dataset that has to be created"),
  token: secretSchema.startsWith("hf_").optional().describe("It is kept as a model's key is, for later pushes"),
});

/** The newest push of a release to each dataset, newest first. */
export async function getPushes(context: Context, name: string): Promise<PushesView> {
  authorise(context, "curator");
  const { hubUrl, connections } = context.config;
  const release = await withOwnChecksums(asAnyone(context), getRelease(context, name));
  const all = context.db
    .select()
    .from(jobs)
    .where(eq(jobs.batch, BATCH.push(release.name)))
    .orderBy(desc(jobs.id))
    .all();
  const pushes = all.map(({ id, state, error, subject }) => {
    const { hub } = subjectOf(context, "push", subject);
    return { hub, url: `${hubUrl}/datasets/${hub}`, sha256: release.sha256, job_id: id, state, error };
  });
  return {
    has_token: connections.hubToken() !== null,
    pushes: pushes.filter((push) => push === pushes.find(({ hub }) => hub === push.hub)),
  };
}

/** For admins, since it speaks to the world in the name of the installation's token. */
export async function pushRelease(context: Context, input: unknown): Promise<PushesView> {
  authorise(context, "admin");
  const { name, hub, token, private: isPrivate } = parseInput(pushSchema, input);
  const release = findRelease(context, name).name;
  const { connections } = context.config;
  if (token && connections.byVariables.hubToken) throw new Refusal("conflict", "HF_TOKEN is set, and wins.");
  if (!token && !connections.hubToken()) throw new Refusal("conflict", NO_HUB_TOKEN);
  atomically(context, () => {
    if (token) connections.change({ hub_token: token });
    const subject = { release, hub, private: isPrivate };
    enqueue(context, { kind: "push", subject, batch: BATCH.push(release), title: `${release} to ${hub}` });
    audit(context, "release.push", release, { hub });
  });
  return getPushes(context, release);
}
