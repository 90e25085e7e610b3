import { CouldNotRun } from "../domain/errors";
import { imageName, platformOfImage } from "../formats/dataset";
import { imageRowSchema } from "../formats/image-rows";
import { baseImageArgument } from "../formats/standalone/dockerfile";
import type { Ports } from "../ports";
import type { Task } from "../ports/task";

/** Where one instance's line lies in a blob of many. */
export interface ImageLine {
  blob: string;
  start: number;
  end: number;
}

export async function buildImage({ blob, start, end }: ImageLine, { blobs, images }: Ports, task: Task): Promise<null> {
  const line = new TextDecoder().decode(await blobs.readRange(blob, start, end));
  const { instance_id, language, dockerfile, image } = imageRowSchema.parse(JSON.parse(line));
  if (dockerfile === null) throw new CouldNotRun("bad_input", "The download withholds its Dockerfile.");
  const argument = baseImageArgument(dockerfile);
  if (!argument) {
    throw new CouldNotRun("unsupported", "Its Dockerfile needs a local file that the download lacks.");
  }
  // The name is never taken from the row, which could then replace any image of this machine.
  const platform = platformOfImage(image);
  const name = imageName(instance_id, platform);
  task.step(`Building ${name}`, 0);
  await images.build(
    {
      name,
      dockerfile,
      platform,
      language: language === "javascript" ? "node" : language,
      baseImageArgument: argument,
    },
    task,
  );
  return null;
}
