import { jobs, versionSizes } from "../../db/schema";
import { publishRelease } from "../../e2e/support/publish";
import { sha256 } from "../../server/engine/base/hash";
import { componentSchema } from "../../server/engine/task/bug-request";
import type { Context } from "../../server/platform/context";
import { writeErratum } from "../../server/release/errata/errata";
import { findVersion, newestVerification, type Verification } from "../../server/reproduce/versions/evidence";
import { recordVerification, recordVersion } from "../../server/reproduce/versions/record";
import { getInstance } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import type { Random } from "../random";
import {
  candidateId,
  drawRanks,
  RELEASE,
  repositoryOf,
  type Seeded,
  type Size,
  tallyWords,
  textOf,
  WORDS,
} from "./corpus";

const STATEMENT_WORDS = 200;

function patchAdding(path: string, lines: readonly string[]): string {
  const header = `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n`;
  return `${header}@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;
}

/**
 * Instances with one real verification's evidence, each with a statement and a gold patch of its own. Nine tenths are
 * in a sealed release, a few were approved since, and the rest await review.
 */
export function seedInstances(
  context: Context,
  random: Random,
  { instances }: Size,
  original: string,
): Pick<Seeded, "released" | "approved" | "to_review" | "twins" | "statements_with" | "right_patch"> {
  const { db, blobs } = context;
  const { content, workspace_blob, hash } = findVersion(context, getInstance(context, original).version);
  const { build, runs, finding } = newestVerification(context, hash) as Verification;
  reviewInstance(context, { id: original, decision: "reject", note: "The others are copies of it." });
  const right_patch = blobs.readText(content.gold_patch_blob);
  const [released, approved] = [instances * 0.9, instances * 0.92];
  const statements_with = WORDS.map(() => 0);

  const ids = Array.from({ length: instances - 1 }, (_, number) => {
    const repo = repositoryOf(number, instances / 25);
    const instance_id = `${repo.replace("/", "__")}-${number + 1}`;
    const ranks = drawRanks(random, STATEMENT_WORDS);
    const notes = Array.from({ length: 20 }, () => textOf(drawRanks(random, 6)));
    // The last has the fix of the first.
    const fix_commit = sha256(String(number % (instances - 2))).slice(0, 40);
    const own = {
      ...{ ...content, instance_id, repo, pull: number + 1, component: random.pick(componentSchema.options) },
      source: { kind: "git" as const, url: `https://example.test/${repo}`, fix_commit },
      title: textOf(ranks.slice(0, 8)),
      statement: textOf(ranks.slice(8)),
      gold_patch_blob: blobs.put(right_patch + patchAdding("src/notes.txt", notes)),
    };
    const version = recordVersion(context, candidateId(number), own, workspace_blob);
    const job = { kind: "verify", subject: version, title: own.title, priority: 45, state: "done" } as const;
    const { id: job_id } = db
      .insert(jobs)
      .values({ ...job, batch: `candidate:${candidateId(number)}` })
      .returning()
      .get();
    recordVerification(context, { version, job_id, build, runs, finding });
    db.insert(versionSizes)
      .values({ version, repo_lines: random.below(200_000), patch_lines: random.below(300) })
      .run();
    if (number < released) tallyWords(statements_with, ranks);
    return instance_id;
  });

  const approve = (id: string): unknown => reviewInstance(context, { id, decision: "approve" });
  ids.slice(0, released).forEach(approve);
  publishRelease(context, { name: RELEASE, sealed: true });
  ids.slice(released, approved).forEach(approve);
  for (const instance_id of ids.slice(1, 1 + Math.ceil(instances / 200))) {
    writeErratum(context, { instance_id, reason: "Its test is too strict." });
  }
  const twins: Seeded["twins"] = [ids[0] as string, ids.at(-1) as string];
  return { released, approved, to_review: ids.slice(approved), twins, statements_with, right_patch };
}
