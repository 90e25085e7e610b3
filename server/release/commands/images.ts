import { existsSync } from "node:fs";
import { basename } from "node:path";
import { LIMITS, plural } from "../../engine/base";
import { type Command, type Context, EXIT, finishWork, readUserFile, remark, splitOption, table } from "../../platform";
import { isOpen, type Split } from "../../platform/rules";
import { buildFileImages, buildReleaseImages } from "../images/build";
import { getImageBuilds, imagesBatch, viewBuilds } from "../images/read";
import { listReleaseNames } from "../releases/read";
import type { ImageBuildsView, ImageView } from "../views/downloads";

async function start(context: Context, name: string, split?: Split): Promise<ImageBuildsView> {
  const isFile = !listReleaseNames(context).includes(name) && (existsSync(name) || /\/|\.(jsonl|parquet)$/.test(name));
  if (!isFile) return buildReleaseImages(context, name, split);
  const bytes = await readUserFile(name, LIMITS.importFileBytes);
  return buildFileImages(context, { name: basename(name), bytes }, split);
}

function describe({ built, images }: ImageBuildsView): string {
  const rows = images.map(({ image, state }) => [image, state === "done" ? "built" : state]);
  return `${table(["IMAGE", "STATE"], rows)}\n\nBuilt ${built} of ${plural(images.length, "image")}.`;
}

export function addImagesCommand(program: Command): void {
  program
    .command("images")
    .description("build a release's images, under the names that its export gives")
    .argument("<name>", "a release, or one that was downloaded as a JSONL or Parquet file")
    .addOption(splitOption())
    .action(async (name: string, options: { split?: Split }, command: Command) => {
      const session = command.open(existsSync(name) ? "create" : "refuse");
      const { source, images } = await start(session.context, name, options.split);
      const asked = new Set(images.map((image) => image.instance_id));
      const now = (): ImageView[] =>
        getImageBuilds(session.context, source).images.filter((image) => asked.has(image.instance_id));
      await finishWork(session, [imagesBatch(source)], () => now().map(({ state }) => (isOpen(state) ? 0 : 1)));

      const builds = viewBuilds(source, now());
      for (const { instance_id, state, error } of builds.images) {
        if (state !== "done") remark(`error: ${instance_id} was not built. ${error ?? ""}`);
      }
      if (builds.built < images.length) process.exitCode = EXIT.couldNotRun;
      session.print(builds, describe);
    });
}
