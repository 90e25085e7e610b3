import { sql } from "drizzle-orm";
import { z } from "zod";
import { releaseDrops, releases } from "../../../db/schema";
import { releaseNameSchema } from "../../collect/rules";
import { Refusal } from "../../engine/base";
import { portableSuite } from "../../engine/task";
import { audit, type Context } from "../../platform";
import type { Split } from "../../platform/rules";
import { findVersion, requiredTests } from "../../reproduce";
import { figuresFor } from "../../review";
import { whoMatches } from "../../review/rules";
import { alreadyPublicWarning, type Sealing, unsealWarning } from "../rules";
import { datasetRow } from "../rules/exports/dataset";
import { type FrozenMember, frozenJsonl, withPassports } from "../rules/exports/jsonl";
import type { PublishedView } from "../views/releases";
import { getBench } from "./bench";
import { type DraftPlan, type PlannedMember, planRelease, storeMember } from "./draft";
import { exportObstacle } from "./exportable";
import { announceRelease, refuseReportedName, summarise } from "./read";
import { sealingOf } from "./sealed";

export const publishSchema = z.object({
  name: releaseNameSchema,
  sealed: z.boolean().default(false).describe("Keep the test split's answers for curators"),
  partly: z.boolean().default(false).describe("Consent to sealing a test split of which some is public already"),
  unseal: z.boolean().default(false).describe("Consent to making sealed answers public"),
});
type Request = z.output<typeof publishSchema>;

/** Neither can be taken back, so neither happens by default. Gives the instances that it unseals. */
function requireConsent(sealing: Sealing, { sealed, partly, unseal }: Request): string[] {
  const unsealed = sealed ? sealing.unseals.if_sealed : sealing.unseals.if_open;
  if (unsealed.length > 0 && !unseal) {
    const otherWay = sealed ? "" : "Keep them sealed with --sealed. ";
    throw new Refusal("conflict", `${unsealWarning(unsealed)} ${otherWay}To go ahead, add --unseal.`);
  }
  if (sealed && sealing.already_public.length > 0 && !partly) {
    throw new Refusal("conflict", `${alreadyPublicWarning(sealing)} To go ahead, add --partly.`);
  }
  return unsealed;
}

interface Checked extends DraftPlan {
  request: Request;
  sealing: Sealing;
  unsealed: string[];
}

/** Plans a release of the approved instances, or of those with these versions, and refuses one that may not go out. */
export function checkRelease(context: Context, request: Request, versions?: ReadonlySet<string>): Checked {
  const { name } = request;
  const taken = context.db.select().from(releases).where(sql`lower(${releases.name}) = lower(${name})`).get();
  if (taken) {
    throw new Refusal("conflict", `Release ${taken.name} exists, and a release never changes. Choose another name.`);
  }
  refuseReportedName(context, name);
  const plan = planRelease(context, versions);
  const obstacle = exportObstacle(context, plan.members);
  if (obstacle) throw new Refusal("conflict", obstacle);
  const sealing = sealingOf(context, plan.members);
  return { ...plan, request, sealing, unsealed: requireConsent(sealing, request) };
}

/** A member's row, from which all its downloads derive, and what its passport says of it. */
function frozenMember(context: Context, { content, verification, split }: PlannedMember): FrozenMember {
  const { blobs } = context;
  const { version, finding } = verification;
  const stored = findVersion(context, version);
  const graded = {
    required: requiredTests(finding),
    suite: portableSuite(verification.suite),
    platform: verification.build.platform,
  };
  const row = datasetRow({
    ...graded,
    content,
    version,
    split,
    goldPatch: blobs.readText(content.gold_patch_blob),
    testPatch: blobs.readText(content.test_patch_blob),
    readWorkspace: () => blobs.read(stored.workspace_blob),
  });
  const figures = figuresFor(context, { content: stored.content, verification });
  return {
    row: {
      ...row,
      failure_matched_by: whoMatches(finding.match ?? null),
      fairness: JSON.stringify({ probed: figures !== null, ...figures }),
    },
    // This is as it was stored, without the component that reviewers settled on, so that it hashes to its version.
    content: stored.content,
    ...graded,
    failure: finding.match?.excerpt,
  };
}

/** Stores the release. Call it in the transaction that checked it. `enterControls` gives the controls' submissions. */
export function freezeRelease(context: Context, checked: Checked, enterControls: () => number[]): PublishedView {
  const { db, blobs } = context;
  const { request, members, leftOut, difference, sealing, unsealed } = checked;
  const { name, sealed } = request;
  const frozen = withPassports(
    { release: name, sealed },
    members.map((member) => frozenMember(context, member)),
  );
  const render = (split?: Split): string => blobs.put(frozenJsonl(frozen, split));
  const release = db
    .insert(releases)
    .values({
      name,
      all_blob: render(),
      train_blob: render("train"),
      test_blob: render("test"),
      published_by: context.actor,
      bench: getBench(context),
      sealed,
    })
    .returning()
    .get();

  for (const member of members) storeMember(context, name, member, member.verification.id);
  for (const { instance_id, cause, reason } of difference.dropped) {
    db.insert(releaseDrops).values({ release: name, instance_id, cause, reason }).run();
  }
  audit(context, "release.publish", name, {
    sha256: release.all_blob,
    ...(sealed && { sealed }),
    ...(unsealed.length > 0 && { unsealed }),
  });
  announceRelease(context, name);
  return {
    ...summarise(context, release),
    left_out: leftOut,
    dropped: difference.dropped.map(({ instance_id }) => instance_id),
    difference,
    sealing,
    control_submission_ids: enterControls(),
    carried_submission_ids: context.later.carryOverSubmissions(context, name),
  };
}
