import { eq, sql } from "drizzle-orm";
import { releaseInstances, verifications, versionSizes, versions } from "../../../db/schema";
import { searchOver, type TextSearch } from "../../../db/text-search";
import { type Context, derived, isCurator } from "../../platform";
import { findRelease, idsFor, withheldFrom } from "../../release";
import type { BoardInstance } from "../rules/board/board";
import { patchSizeOf, repoSizeOf } from "../rules/board/slices";

const field = (path: string) => sql<string>`${versions.content} ->> ${`$.${path}`}`;

function readInstances(context: Context, release: string): BoardInstance[] {
  const withheld = withheldFrom(context);
  const { on } = idsFor(context);
  const undated = { fixed_on: null, fixed_by: findRelease(context, release).created_at.slice(0, 10) };
  return context.db
    .select({
      instance_id: releaseInstances.instance_id,
      verification_id: releaseInstances.verification_id,
      split: releaseInstances.split,
      title: field("title"),
      component: sql<string | null>`coalesce(${releaseInstances.component}, ${field("component")})`,
      language: field("recipe.toolchain.language"),
      repo: field("repo"),
      source_kind: field("source.kind"),
      test_origin: field("test_origin"),
      fixed_on: sql<string>`date(${field("fixed_at")})`,
      repo_lines: versionSizes.repo_lines,
      patch_lines: versionSizes.patch_lines,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .leftJoin(versionSizes, eq(versionSizes.version, versions.hash))
    .where(eq(releaseInstances.release, release))
    .orderBy(releaseInstances.instance_id)
    .all()
    .map(({ test_origin, repo_lines, patch_lines, ...instance }) => ({
      ...on(instance),
      ...(withheld.has(instance.instance_id) && undated),
      language: instance.language === "node" ? "javascript" : instance.language,
      repo_size: repoSizeOf(repo_lines),
      patch_size: patchSizeOf(patch_lines),
      had_tests: test_origin === "fix" ? "yes" : "no",
      withheld: withheld.has(instance.instance_id),
    }));
}

const keptInstances = derived({
  build: (context, release: string, _forCurator: boolean) => readInstances(context, release),
  builtFrom: ["release", "size"],
  most: 8,
});

/** A release's instances with all that they can be sliced by, in the order of its score sheets. */
export function instancesOf(context: Context, release: string): BoardInstance[] {
  return keptInstances(context, release, isCurator(context));
}

const keptIndex = derived({
  build(context, release: string, _forCurator: boolean) {
    const parts = ["title", "repo", "statement"].map(field);
    const rows = context.db
      .select({ id: releaseInstances.instance_id, text: sql<string>`concat_ws(' ', ${sql.join(parts, sql`, `)})` })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .innerJoin(versions, eq(versions.hash, verifications.version))
      .where(eq(releaseInstances.release, release))
      .orderBy(releaseInstances.instance_id)
      .all();
    const { shown } = idsFor(context);
    return searchOver(rows.map(({ id, text }) => `${shown(id)} ${text}`));
  },
  builtFrom: ["release"],
  most: 4,
});

/** Over the id, title, repository and statement of a release's instances, in the same order. */
export function searchIndexOf(context: Context, release: string): TextSearch {
  return keptIndex(context, release, isCurator(context));
}
