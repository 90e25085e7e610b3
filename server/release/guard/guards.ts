import { desc, eq } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { guardReports, guards } from "../../../db/schema";
import { listSome, parseInput, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  authorisePlace,
  BATCH,
  type Context,
  enqueue,
  newestJobOn,
  type Ports,
  recordPlace,
  viewJob,
} from "../../platform";
import { isActive } from "../../platform/rules";
import { findVerification, findVersion, requiredTests } from "../../reproduce";
import { openErrata } from "../errata/errata";
import { listMembers, listReleaseNames } from "../releases/read";
import { exportedBugs } from "../rules/exports/guard-export";
import {
  countResults,
  describeGuard,
  type GuardedBug,
  guardOutcome,
  guardPasses,
  guardRequestSchema,
  guardResultSchema,
} from "../rules/guard/result";
import { carriedWorkspace } from "../rules/standalone/source-steps";
import { type GuardSummary, type GuardView, guardSummary } from "../views/health";

export type Guard = typeof guards.$inferSelect;

const LISTED = 50;
const ORDER = guardResultSchema.shape.state.options;

export const findGuard = finderOf(guards, "guard");

function viewGuard(context: Context, { bugs_blob: _bugs, ...guard }: Guard): GuardView {
  const report = context.db.select().from(guardReports).where(eq(guardReports.guard_id, guard.id)).get();
  const job = newestJobOn(context, "guard", guard.id);
  const results = report?.results.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)) ?? [];
  const view = {
    ...guard,
    commit: report?.commit ?? null,
    counts: countResults(results),
    results,
    job: job && viewJob(context, job),
  };
  if (report) {
    const passed = guardPasses(results, guard.strict);
    return { ...view, state: guardOutcome(results), passed, reason: describeGuard(results) };
  }
  if (job && isActive(job.state))
    return { ...view, state: job.state, passed: null, reason: job.step ?? "Waiting its turn" };
  return { ...view, state: "could_not_run", passed: false, reason: job?.error ?? "It was never queued." };
}

export function getGuard(context: Context, id: number): GuardView {
  authorise(context, "curator");
  return viewGuard(context, findGuard(context, id));
}

/** The latest, newest first. */
export function listGuards(context: Context): GuardSummary[] {
  authorise(context, "curator");
  const latest = context.db.select().from(guards).orderBy(desc(guards.id)).limit(LISTED).all();
  return latest.map((guard) => guardSummary.parse(viewGuard(context, guard)));
}

export interface ExportFile {
  name: string;
  bytes: Uint8Array;
}

interface FoundBugs {
  tests_from: string;
  bugs: GuardedBug[];
  /** Every repository that has any. */
  repos: Set<string>;
}

const isSameRepo = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

function bugsOfRelease(context: Context, repo: string, release = listReleaseNames(context)[0]): FoundBugs {
  if (release === undefined) {
    throw new Refusal("not_found", "Nothing has been released in this data folder. Give a release's export (--from).");
  }
  const members = listMembers(context, release);
  // A new commit gets a new environment, so an old one that no longer builds is no obstacle.
  const doubts = openErrata(context).filter(({ fault }) => fault !== "does_not_build");
  const own = members.filter((member) => isSameRepo(member.repo, repo));
  const bugs = own.map(({ instance_id, title, version, verification_id }): GuardedBug => {
    const erratum = doubts.find((each) => each.version === version);
    if (erratum) {
      return {
        instance_id,
        title,
        cause: "erratum",
        reason: `Erratum ${erratum.id} is open, so its tests prove nothing.`,
      };
    }
    const { content, workspace_blob } = findVersion(context, version);
    const { finding } = findVerification(context, verification_id);
    return { content, workspace_blob, required: requiredTests(finding), failure: finding.match?.excerpt ?? null };
  });
  return { tests_from: release, bugs, repos: new Set(members.map((member) => member.repo)) };
}

async function bugsOfExport({ blobs }: Context, repo: string, { name, bytes }: ExportFile): Promise<FoundBugs> {
  const found: FoundBugs = { tests_from: name, bugs: [], repos: new Set() };
  for await (const { instance_id, title, tests, ...row } of exportedBugs(name, bytes)) {
    found.repos.add(row.repo);
    if (!isSameRepo(row.repo, repo)) continue;
    if (!tests) {
      const reason = "This download leaves out its tests: it is sealed or agent-safe.";
      found.bugs.push({ instance_id, title, cause: "no_tests", reason });
      continue;
    }
    const { content, required, failure = null, test_patch, dockerfile } = tests;
    const workspace = carriedWorkspace(dockerfile);
    found.bugs.push({
      content: { ...content, test_patch_blob: blobs.put(test_patch) },
      required,
      failure,
      workspace_blob: workspace && blobs.put(workspace),
    });
  }
  return found;
}

/** Queues a repository's released tests, from a release here or from an export, to run on one of its commits. */
export async function startGuard(
  context: Context,
  ports: Ports,
  input: unknown,
  file?: ExportFile,
): Promise<GuardView> {
  authorise(context, "curator");
  const { repo: place, ref, release, as, strict } = parseInput(guardRequestSchema, input);
  authorisePlace(context, place);
  if (file && release !== undefined) throw new Refusal("bad_input", "Give a release or an export, not both.");
  const repo = as ?? (await ports.commits.identify(place));
  const { tests_from, bugs, repos } = file
    ? await bugsOfExport(context, repo, file)
    : bugsOfRelease(context, repo, release);
  // A guard that checked nothing would pass for ever.
  if (bugs.length === 0) {
    const known = `It has bugs of ${listSome([...repos].sort(), 8)}`;
    throw new Refusal(
      "not_found",
      `${tests_from} has no bug of ${repo}. ${known}. If this is one of them, say so (--as).`,
    );
  }

  return atomically(context, () => {
    recordPlace(context, place);
    const guard = { place, ref, repo, tests_from, strict, bugs_blob: context.blobs.put(JSON.stringify(bugs)) };
    const { id } = context.db.insert(guards).values(guard).returning().get();
    enqueue(context, { kind: "guard", subject: id, batch: BATCH.guard(id), title: `${repo} at ${ref}` });
    audit(context, "guard.start", id, { repo, ref });
    return getGuard(context, id);
  });
}
