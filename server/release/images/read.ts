import { eq } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { imageName } from "../../collect/rules";
import { authorise, type Context, subjectOf } from "../../platform";
import type { ImageBuildsView, ImageView } from "../views/downloads";

export const imagesBatch = (source: string): string => `images:${source}`;

export function viewBuilds(source: string, images: ImageView[]): ImageBuildsView {
  const count = (...states: ImageView["state"][]): number =>
    images.filter(({ state }) => states.includes(state)).length;
  return { source, built: count("done"), failed: count("failed", "cancelled"), images };
}

/** The newest build of each image that was asked for from a release or a file. */
export function getImageBuilds(context: Context, source: string): ImageBuildsView {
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
  return viewBuilds(source, [...new Map(builds.map((build) => [build.instance_id, build])).values()]);
}
