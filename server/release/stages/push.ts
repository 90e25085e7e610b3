import { z } from "zod";
import { defineStage, PRIORITY, type Stage } from "../../platform";
import { offeredTo, selectFrom } from "../downloads/read";
import { asAnyone } from "../hub/push";
import { downloadRequestSchema } from "../rules/downloads";
import { renderFolder } from "../rules/exports/render";

const subject = z.object({ release: z.string(), hub: z.string(), private: z.boolean() });

export const pushStage: Stage<"push", z.infer<typeof subject>> = defineStage({
  kind: "push",
  label: "Push",
  needs: ["server"],
  priority: PRIORITY.single,
  subject,
  link: (job) => ({ noun: "release", url: `/releases/${job.subject.release}` }),
  prepare: (context, job) => ({ ...job.subject, offered: offeredTo(asAnyone(context), job.subject.release) }),
  async run({ offered, hub, private: isPrivate }, ports, task) {
    const selection = await selectFrom(ports.blobs, offered, downloadRequestSchema.parse({ name: offered.name }));
    const files = renderFolder("parquet", { ...selection, hub });
    await ports.hub({ dataset: hub, isPrivate, title: `${offered.bench.name} ${offered.name}`, files }, task);
    return null;
  },
  // The dataset is on the Hub, and the job's state and log are the whole record.
  commit: () => null,
});
