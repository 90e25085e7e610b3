import { z } from "zod";
import { componentSchema, runRecordSchema, suiteSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { jobStateSchema, splitSchema } from "../../platform/rules";
import { lackSchema } from "../../review/rules";
import { benchSchema } from "../rules/bench";
import { absenceSchema, changedPartSchema } from "../rules/release-difference";
import { sealingSchema } from "../rules/sealing";

const fileView = z.object({ instances: z.int(), sha256: z.string() });

export const releaseSummary = z.object({
  name: z.string(),
  instances: z.int(),
  sha256: z.string().describe("Of the whole release as JSONL"),
  splits: z.object({ train: fileView, test: fileView }),
  sealed: z.boolean().describe("It was published with its test split's answers for curators only"),
  has_sealed: z.boolean().describe("Some of its instances are sealed today"),
  imported: z.boolean().describe("Published by another installation, where it was verified and reviewed"),
  bench: benchSchema.describe("As it was when this was published"),
  published_by: z.string().nullable().describe("Null unless a curator asks"),
  created_at: z.string(),
});
export type ReleaseSummary = z.infer<typeof releaseSummary>;

const releaseMember = z.object({
  instance_id: z.string(),
  version: z.string(),
  verification_id: z.int(),
  title: z.string(),
  repo: z.string(),
  component: componentSchema.nullable(),
  split: splitSchema,
});
export type ReleaseMember = z.infer<typeof releaseMember>;

export const releasedMember = releaseMember.extend({
  sealed: z.boolean().describe("No release has made its answers public"),
  public_id: z.string().nullable().describe("While it is sealed, the `instance_id` that all but curators get"),
});
export type ReleasedMember = z.infer<typeof releasedMember>;

export const releaseView = releaseSummary.extend({ members: z.array(releasedMember) });
export type ReleaseView = z.infer<typeof releaseView>;

export const releasedInstanceView = releasedMember.extend({
  withheld: z.boolean().describe("It is sealed to you, so its issue's URL, tests, runs and patches are null or empty"),
  release: z.string().describe("The one that was asked for, or else the latest that holds it"),
  releases: z.array(z.string()).describe("Those that hold it just so"),
  problem_statement: z.string(),
  issue_url: z.string().nullable(),
  base_commit: z.string(),
  licence: z.string().nullable(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  files_left_out_for_time: suiteSchema.shape.files_left_out_for_time,
  failure: z.string().nullable().describe("The line that shows the bug in the runs before the fix"),
  runs: z.object({ before: z.array(runRecordSchema), after: z.array(runRecordSchema) }),
  gold_patch_blob: z.string().nullable(),
  test_patch_blob: z.string().nullable(),
  workspace_blob: z.string().nullable().describe("Null for someone who has not signed in"),
});
export type ReleasedInstanceView = z.infer<typeof releasedInstanceView>;

const dropReason = z.object({ cause: absenceSchema, reason: z.string() });
export type DropReason = z.infer<typeof dropReason>;

const leftOutView = z.array(dropReason.extend({ instance_id: z.string(), same_fix_as: z.string().nullable() }));
export type LeftOut = z.infer<typeof leftOutView>[number];

const arrival = releaseMember.extend({
  approved_at: z.string().nullable().describe("Null where it was approved in another installation"),
});

export const differenceView = z.object({
  since: z.string().nullable().describe("The release before. Null for the first"),
  added: z.array(arrival),
  changed: z.array(
    arrival.extend({
      parts: z.array(changedPartSchema),
      before: releaseMember.pick({ version: true, verification_id: true }),
    }),
  ),
  dropped: z.array(releaseMember.extend(dropReason.shape)).describe("As the release before has them"),
  unchanged: z.int(),
});
export type DifferenceView = z.infer<typeof differenceView>;

const dropped = z.array(z.string()).describe("Instances of the latest release before it that it lacks");

export const publishedView = releaseSummary.extend({
  left_out: leftOutView,
  dropped,
  difference: differenceView,
  sealing: sealingSchema.describe("As the draft gave it"),
  control_submission_ids: z.array(z.int()),
  carried_submission_ids: z.array(z.int()).describe("Earlier submissions, entered on this release"),
});
export type PublishedView = z.infer<typeof publishedView>;

export const publicationView = z.object({
  id: z.int(),
  name: z.string(),
  state: z.enum(["running", "published", "stopped"]),
  reason: z.string().describe("What it is doing, or why it stopped"),
  controls: z.object({ done: z.int(), total: z.int() }),
  faults: z
    .array(z.object({ instance_id: z.string(), reason: z.string(), page: z.string().describe("It shows the log") }))
    .describe("Each control that failed or could not run"),
  release: publishedView.nullable(),
  created_at: z.string(),
});
export type PublicationView = z.infer<typeof publicationView>;

export const draftView = z.object({
  members: z.array(releaseMember),
  left_out: leftOutView,
  unready: z
    .array(z.object({ instance_id: z.string(), lacks: z.array(lackSchema) }))
    .describe("Members that are not yet shown to be fair"),
  dropped,
  difference: differenceView.nullable().describe("From the latest release. Null where it has no members"),
  sealing: sealingSchema,
  obstacle: z.string().nullable().describe("Why it can't be published now"),
  same_as: z.string().nullable().describe("The latest release, if it holds exactly these versions"),
  suggested_name: z.string().describe("This month, such as 2026-03"),
  due_on: z.string().nullable().describe("The first day of the month after the latest release. Null with no news"),
  is_due: z.boolean(),
  publication_id: z.int().nullable().describe("The newest request to publish, unless its release came out"),
});
export type DraftView = z.infer<typeof draftView>;

export const outlookView = z.object({
  awaiting_release: z.int(),
  release_due: z
    .object({ name: z.string(), due_on: z.string(), changes: z.string() })
    .nullable()
    .describe("The draft, once its month has come"),
});
export type OutlookView = z.infer<typeof outlookView>;

const interval = z.object({ low: z.number(), high: z.number() });

export const auditSummary = z.object({
  id: z.int(),
  release: z.string(),
  draw: z.int().describe("1 for the release's first audit"),
  draws: z.int().describe("How many the release has had"),
  seed: z.string(),
  population: z.int(),
  sample_size: z.int(),
  checked: z.int(),
  sound: z.int(),
  finished: z.boolean(),
  precision: interval
    .extend({ value: z.number() })
    .nullable()
    .describe("The sound share of what has been checked, with its 95% Wilson interval"),
  sound_in_release: interval.nullable().describe("A count of instances, at 95%. Null until it is finished"),
  drawn_by: z.string(),
  created_at: z.string(),
});
export type AuditSummary = z.infer<typeof auditSummary>;

export const auditView = auditSummary.extend({
  sample: z.array(
    z.object({
      instance_id: z.string(),
      verification_id: z.int(),
      title: z.string(),
      sound: z.boolean().nullable(),
      verdicts: z.array(
        z.object({ id: z.int(), auditor: z.string(), sound: z.boolean(), note: z.string(), created_at: z.string() }),
      ),
    }),
  ),
  other_draws: z.array(auditSummary),
});
export type AuditView = z.infer<typeof auditView>;

const splitView = z.object({ instances: z.int(), sealed: z.int().describe("Those whose answers only curators get") });

export const downloadView = z.object({
  instances: z.int(),
  withheld: z.int().describe("Of those, how many come with no answers, because they are sealed or it was asked for"),
  splits: z.object({ train: splitView, test: splitView }),
  path: z.string().describe("Its stable address on this server"),
  bench: z.string().describe("Its name when the release was published, which file names start with"),
  file_name: z.string(),
  sha256: z.string(),
  bytes: z.int(),
});
export type DownloadView = z.infer<typeof downloadView>;

const counted = z.array(z.object({ value: z.string(), instances: z.int() }));

export const downloadFiltersView = z.object({
  component: counted,
  language: counted,
  repo: counted,
  source_kind: counted,
});
export type DownloadFiltersView = z.infer<typeof downloadFiltersView>;

const imageView = z.object({
  instance_id: z.string(),
  image: z.string().describe("The name that the export gives it"),
  state: jobStateSchema.describe("Of its newest build"),
  error: z.string().nullable(),
  job_id: z.int(),
});
export type ImageView = z.infer<typeof imageView>;

export const imageBuildsView = z.object({
  source: z.string().describe("release:NAME, or file:HASH for a downloaded file"),
  built: z.int(),
  failed: z.int().describe("Failed or cancelled"),
  images: z.array(imageView),
});
export type ImageBuildsView = z.infer<typeof imageBuildsView>;

export const pushesView = z.object({
  has_token: z.boolean(),
  pushes: z.array(
    z.object({
      hub: z.string(),
      url: z.string(),
      sha256: z.string().describe("Of the release as JSONL, as anyone may download it"),
      job_id: z.int(),
      state: jobView.shape.state,
      error: z.string().nullable(),
    }),
  ),
});
export type PushesView = z.infer<typeof pushesView>;
