import { eq } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { imageName, platformOfImage } from "../../collect/rules";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, enqueue, subjectOf } from "../../platform";
import { isOpen, type Split } from "../../platform/rules";
import { findRelease } from "../releases/read";
import { idsFor } from "../releases/sealed";
import { type ImageRow, readImageRows } from "../rules/exports/image-rows";
import type { ImageBuildsView, ImageView } from "../views/releases";

export const imagesBatch = (source: string): string => `images:${source}`;

/** The newest build of each image that was asked for from a release or a file, of all instances or `only` some. */
export function getImageBuilds(context: Context, source: string, only?: ReadonlySet<string>): ImageBuildsView {
  authorise(context, "curator");
  const all = context.db
    .select({ job_id: jobs.id, state: jobs.state, error: jobs.error, subject: jobs.subject })
    .from(jobs)
    .where(eq(jobs.batch, imagesBatch(source)))
    .orderBy(jobs.title, jobs.id)
    .all();
  const builds = all.map(({ subject, ...job }): ImageView => {
    const { instance_id, platform } = subjectOf(context, "image", subject);
    return { ...job, instance_id, image: imageName(instance_id, platform) };
  });
  const newest = new Map(builds.map((build) => [build.instance_id, build]));
  const images = [...newest.values()].filter(({ instance_id }) => only?.has(instance_id) ?? true);
  const count = (...states: ImageView["state"][]): number =>
    images.filter(({ state }) => states.includes(state)).length;
  return { source, built: count("done"), failed: count("failed", "cancelled"), images };
}

function queue(context: Context, rows: readonly ImageRow[], release: string | null): ImageBuildsView {
  const lines = rows.map((row) => ({
    title: row.instance_id,
    platform: platformOfImage(row.image),
    bytes: Buffer.from(`${JSON.stringify(row)}\n`),
  }));
  const rows_blob = context.blobs.put(Buffer.concat(lines.map(({ bytes }) => bytes)));
  const source = release === null ? `file:${rows_blob.slice(0, 16)}` : `release:${release}`;
  const { publicOf } = idsFor(context);
  return atomically(context, () => {
    const { images } = getImageBuilds(context, source);
    const underWay = new Set(images.flatMap(({ instance_id, state }) => (isOpen(state) ? instance_id : [])));
    let start = 0;
    for (const { title, platform, bytes } of lines) {
      const subject = { rows_blob, start, end: start + bytes.length, instance_id: title, platform, release };
      start += bytes.length;
      if (underWay.has(title)) continue;
      const public_id = release === null ? undefined : publicOf(title);
      enqueue(context, { kind: "image", subject: { ...subject, public_id }, batch: imagesBatch(source), title });
    }
    audit(context, "images.build", source, { images: rows.length });
    return getImageBuilds(context, source, new Set(rows.map((row) => row.instance_id)));
  });
}

function ofSplit(rows: ImageRow[], name: string, split?: Split): ImageRow[] {
  const chosen = rows.filter((row) => !split || row.split === split);
  if (chosen.length === 0)
    throw new Refusal("bad_input", `${name} has no instance${split ? ` in its ${split} split` : ""}.`);
  return chosen;
}

/** Queues a build of each of a release's images, from the Dockerfiles that it exports. */
export async function buildReleaseImages(context: Context, name: string, split?: Split): Promise<ImageBuildsView> {
  authorise(context, "curator");
  const frozen = await readImageRows(name, context.blobs.read(findRelease(context, name).all_blob));
  return queue(context, ofSplit(frozen, name, split), name);
}

/** The same from a download, whose release need not be here. */
export async function buildFileImages(
  context: Context,
  file: { name: string; bytes: Uint8Array },
  split?: Split,
): Promise<ImageBuildsView> {
  authorise(context, "curator");
  const rows = ofSplit(await readImageRows(file.name, file.bytes), file.name, split);
  return queue(context, rows, null);
}
