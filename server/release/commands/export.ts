import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Option } from "commander";
import { LIMITS, plural, Refusal } from "../../engine/base";
import {
  type Command,
  type Context,
  collect,
  EXIT,
  finishWork,
  notEmpty,
  readUserFile,
  remark,
  splitOption,
  table,
} from "../../platform";
import { isOpen, type Split } from "../../platform/rules";
import { exportRelease } from "../downloads/read";
import { buildFileImages, buildReleaseImages, getImageBuilds, imagesBatch } from "../images/images";
import { listReleaseNames } from "../releases/read";
import { type Archive, archiveSchema, type ExportFormat, exportFormatSchema } from "../rules/downloads";
import type { ImageBuildsView } from "../views/releases";
import { writeExport } from "./write-export";

interface Options {
  format: ExportFormat;
  out: string;
  sourceKind?: string[];
  agentSafe?: boolean;
}

/** What the name of --out asks for. One that belongs to another format is refused, since it would mislead. */
function shapeOf({ format, out }: Options): { archive?: Archive; asFolder: boolean } {
  const name = out.toLowerCase().replace(/\.tgz$/, ".tar.gz");
  const archive = archiveSchema.options.find((each) => name.endsWith(`.${each}`));
  const named = archive ? "archive" : /\.(jsonl|parquet)$/.exec(name)?.[1];
  if (named && named !== format && (format === "jsonl" || !archive)) {
    const wanted = named === "archive" ? "JSONL is not packed" : `Add --format ${named}, or choose another name`;
    throw new Refusal("bad_input", `${out} is not a name for the ${format} format. ${wanted}.`);
  }
  return { archive, asFolder: !named && format !== "jsonl" };
}

export function addExportCommand(program: Command): void {
  program
    .command("export")
    .description("write a release, or a part of it, to a file or a folder")
    .argument("<name>", "the release")
    .addOption(new Option("--format <format>").choices(exportFormatSchema.options).default("jsonl"))
    .requiredOption("--out <path>", "a .jsonl or .parquet file, a folder, or a .tar.gz, .tar or .zip of one", notEmpty)
    .addOption(splitOption())
    .option("--agent-safe", "leave out the fixes, the tests and all that tells of them")
    .option("--component <names>", "only these, separated by commas; so with the next four", collect)
    .option("--language <names>", "javascript, python, java, rust or go", collect)
    .option("--repo <names>", "as owner/name", collect)
    .option("--source-kind <kinds>", "git, npm or pypi", collect)
    .option("--ids <ids>", "instance ids", collect)
    .option("--since <day>", "only bugs fixed on or after this day, as 2025-03-01")
    .option("--until <day>", "only bugs fixed on or before this day")
    .action(async (name: string, options: Options, command: Command) => {
      const { archive, asFolder } = shapeOf(options);
      const session = command.open();
      const { context } = session;
      const request = { ...options, name, archive, source_kind: options.sourceKind, agent_safe: options.agentSafe };
      const exported = await exportRelease(context, request, asFolder);

      const path = resolve(options.out);
      const sha256 = await writeExport(context, { name, format: options.format, path }, exported);
      const { instances } = exported;
      session.print(
        { path, instances, sha256 },
        () => `Wrote ${plural(instances, "instance")} to ${path}\nsha256 ${sha256}`,
      );
    });
}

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
      const now = (): ImageBuildsView => getImageBuilds(session.context, source, asked);
      await finishWork(session, [imagesBatch(source)], () => now().images.map(({ state }) => (isOpen(state) ? 0 : 1)));

      const builds = now();
      for (const { instance_id, state, error } of builds.images) {
        if (state !== "done") remark(`error: ${instance_id} was not built. ${error ?? ""}`);
      }
      if (builds.built < images.length) process.exitCode = EXIT.couldNotRun;
      session.print(builds, describe);
    });
}
