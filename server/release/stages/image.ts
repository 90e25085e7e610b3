import { z } from "zod";
import { imageName, platformOfImage } from "../../collect/rules";
import { CouldNotRun } from "../../engine/base";
import { defineStage, PRIORITY, type Stage } from "../../platform";
import { imageRowSchema } from "../rules/exports/image-rows";
import { baseImageArgument } from "../rules/standalone/dockerfile";

/** One instance's line in a blob of many. A download has no release here. */
const subject = z.object({
  rows_blob: z.string(),
  start: z.int(),
  end: z.int(),
  instance_id: z.string(),
  public_id: z.string().optional(),
  platform: z.string(),
  release: z.string().nullable(),
});

/** It stays with the server, in whose engine the image was asked for. */
export const imageStage: Stage<"image", z.infer<typeof subject>> = defineStage({
  kind: "image",
  label: "Image",
  needs: ["server"],
  priority: PRIORITY.background + 2,
  subject,
  link: (job) => ({ noun: "release", url: `/releases/${job.subject.release ?? ""}` }),
  prepare: (_context, job) => job.subject,
  async run({ rows_blob, start, end, public_id }, { blobs, images }, task) {
    const line = new TextDecoder().decode(await blobs.readRange(rows_blob, start, end));
    const { instance_id, language, dockerfile, image } = imageRowSchema.parse(JSON.parse(line));
    if (dockerfile === null) throw new CouldNotRun("bad_input", "The download withholds its Dockerfile.");
    const argument = baseImageArgument(dockerfile);
    if (!argument) {
      throw new CouldNotRun("unsupported", "Its Dockerfile needs a local file that the download lacks.");
    }
    // The name is never taken from the row, which could then replace any image of this machine.
    const platform = platformOfImage(image);
    const names = [instance_id, ...(public_id ? [public_id] : [])].map((id) => imageName(id, platform));
    task.step(`Building ${names.join(" and ")}`, 0);
    await images.build(
      {
        names,
        dockerfile,
        platform,
        language: language === "javascript" ? "node" : language,
        baseImageArgument: argument,
      },
      task,
    );
    return null;
  },
  // The image is in the engine, and the job's state and log are the whole record.
  commit: () => null,
});
