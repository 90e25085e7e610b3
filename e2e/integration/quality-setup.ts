import { reviews, reviewWithdrawals } from "../../db/schema";
import type { FailureMatch } from "../../server/engine/checks/failures/match";
import type { VersionContent } from "../../server/engine/task/version";
import type { Context } from "../../server/platform/context";
import type { Role } from "../../server/platform/rules/accounts";
import type { Decision } from "../../server/platform/rules/states";
import { writeSetting } from "../../server/platform/settings";
import { newestVerification } from "../../server/reproduce/versions/evidence";
import { recordVerification, recordVersion } from "../../server/reproduce/versions/record";
import { listReviewed } from "../../server/review/quality/reviewed";
import { importSheet } from "../../server/review/quality/sheets";
import { REVIEW_POLICY } from "../../server/review/rules/turn";
import { Installation } from "./installation";

export const idOf = (pull: number) => `acme__agent-${pull}`;

/** Instances that are stored as verified without being run, as only their reviews matter here. */
export class Team {
  readonly installation = new Installation();
  readonly context = this.installation.open().context;
  private readonly versions = new Map<number, string>();

  constructor(
    instances: number,
    private readonly needed = 1,
  ) {
    writeSetting(this.context, REVIEW_POLICY, { reviews_needed: needed, lease_seconds: 900 });
    this.context.db.transaction(() => {
      for (let pull = 1; pull <= instances; pull++) this.addVersion(pull);
    });
  }

  /** Its issue's number is 1000 more than its pull request's. */
  addVersion(pull: number, changes: Partial<VersionContent> = {}, isVerified = true) {
    const blob = this.context.blobs.put(`patch ${pull}`);
    const content: VersionContent = {
      ...{ instance_id: idOf(pull), repo: "acme/agent", pull, title: `Bug ${pull}`, statement: "It fails." },
      ...{
        issue_url: `https://github.com/acme/agent/issues/${1000 + pull}`,
        source: { kind: "git", url: null, fix_commit: null },
      },
      ...{ base_commit: "0", fixed_at: "2025-01-01T00:00:00Z", gold_patch_blob: blob, test_patch_blob: blob },
      ...{ licence: null, component: null, workspace_note: null, expected_failure: null, dockerfile: "" },
      ...{ test_files: [], test_patch_paths: [], test_origin: "fix" },
      recipe: {
        toolchain: { language: "node", version: "20" },
        as_of: "",
        steps: [],
        runner: "node:test",
        test_command: "",
      },
      ...changes,
    };
    const version = recordVersion(this.context, "none", content, blob);
    this.versions.set(pull, version);
    if (isVerified) this.verify(pull);
    return version;
  }

  verify(pull: number, test = "it works", match: FailureMatch | null = null) {
    const tests = [{ id: test, before: [], after: [], group: "fail_to_pass" as const, match: null }];
    recordVerification(this.context, {
      version: this.versions.get(pull) ?? "",
      job_id: 0,
      build: { sandbox: "local", environment: "", built_on: "", reused: false, log_blob: "", duration_ms: 0 },
      runs: { before: [], after: [] },
      finding: { state: "verified", cause: null, reason: "", match, tests },
    });
  }

  as(actor: string, role: Role | null = "curator"): Context {
    return { ...this.context, actor, caller: { role, account_id: null } };
  }

  review(pull: number, reviewer: string, decision: Decision, more: Partial<typeof reviews.$inferInsert> = {}) {
    const version = this.versions.get(pull) ?? "";
    const fingerprint = newestVerification(this.context, version)?.fingerprint;
    const row = { version, fingerprint, reviewer, decision, note: "", needed: this.needed, blind: true, ...more };
    return this.context.db.insert(reviews).values(row).returning().get().id;
  }

  withdraw(review_id: number, after_reveal: boolean) {
    this.context.db.insert(reviewWithdrawals).values({ review_id, after_reveal }).run();
  }

  import(csv: string, options: object = {}, name = "labels.csv") {
    return importSheet(this.context, { name, bytes: Buffer.from(csv) }, { reviewers: "Ada,Bo", ...options });
  }

  /** Of each instance's current version. */
  progress() {
    return listReviewed(this.context).flatMap(({ is_current, progress }) => (is_current ? progress : []));
  }

  stored() {
    return this.context.db.select().from(reviews).all();
  }
}
