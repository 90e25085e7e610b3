import { findCandidate, saveReport } from "../../collect";
import { awaitsKeeping, UNKNOWN_FIX, UNKNOWN_ISSUE } from "../../collect/rules";
import { repoFromUrl } from "../../engine/base";
import { pathsInPatch } from "../../engine/patch";
import { isRelease, parseIssue } from "../../engine/task";
import type { Context } from "../../platform";
import { redact } from "../../platform/rules";
import { findStarter } from "../starter/catalogue";
import { findVersion } from "../versions/evidence";
import { getCandidateRequest } from "./read";

/** The report of a starter or an added bug, from its inputs and, once it has been fetched, from its version. */
export function reportGivenBug(context: Context, id: string): void {
  const { origin, version, url } = findCandidate(context, id);
  if (awaitsKeeping(origin)) return;
  const request = getCandidateRequest(context, id);
  const { title, body } = parseIssue(request.issue);
  const content = version ? findVersion(context, version).content : null;
  const { source } = request;
  const number = /\/issues\/(\d{1,9})\b/.exec(url ?? "")?.[1];
  const goldPaths = content ? pathsInPatch(context.blobs.readText(content.gold_patch_blob)) : [];

  saveReport(context, id, {
    repo: content?.repo ?? findStarter(id)?.repo ?? (isRelease(source) ? null : repoFromUrl(source.repo)),
    clone_url: null,
    licence: content?.licence ?? null,
    issues: [
      { ...UNKNOWN_ISSUE, number: number ? Number(number) : null, url, title: redact(title), body: redact(body) },
    ],
    fix: {
      ...UNKNOWN_FIX,
      pull: content?.pull ?? request.pull ?? null,
      commit: content?.source.fix_commit ?? null,
      base_commit: content?.source.kind === "git" ? content.base_commit : null,
      fixed_at: content?.fixed_at ?? null,
      paths: [...goldPaths, ...(content?.test_patch_paths ?? [])],
      patch_blob: content?.gold_patch_blob ?? null,
    },
    linked_pulls: [],
    test: null,
    // It came with all that it needs, so GitHub is never asked.
    traced: true,
    why_no_fix: null,
  });
}
