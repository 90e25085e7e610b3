import { and, desc, eq, ne, sql } from "drizzle-orm";
import { hasRow, preparedOnce } from "../../../db/rows";
import { releaseInstances, verifications, versions } from "../../../db/schema";
import { orNotFound, Refusal } from "../../engine/base";
import {
  type Finding,
  type RequiredTests,
  type Suite,
  type SuiteEvidence,
  testsIn,
  wholeLists,
} from "../../engine/task";
import { type Context, enqueue, type Placing } from "../../platform";
import type { VerificationView } from "../views/candidates";

export type Version = typeof versions.$inferSelect;
export type Verification = typeof verifications.$inferSelect;

const KEY = sql.placeholder("key");
const versionByHash = preparedOnce((db) => db.select().from(versions).where(eq(versions.hash, KEY)));
const verificationById = preparedOnce((db) => db.select().from(verifications).where(eq(verifications.id, KEY)));
const ranHereNewestFirst = preparedOnce((db) =>
  db
    .select()
    .from(verifications)
    .where(and(eq(verifications.version, KEY), ne(verifications.state, "imported")))
    .orderBy(desc(verifications.id)),
);

export function findVersion({ db }: Context, hash: string): Version {
  return orNotFound(versionByHash(db).get({ key: hash }), `version ${hash}`);
}

/** By its hash, or by the first 7 digits or more, as pages and commands show it. */
export function findVersionByPrefix(context: Context, name: string): Version {
  const starts = /^[\da-f]{7,}$/.test(name) && sql`${versions.hash} glob ${`${name}*`}`;
  const [only, another] = starts ? context.db.select().from(versions).where(starts).limit(2).all() : [];
  if (another) throw new Refusal("bad_input", `Several versions start with ${name}. Give more digits.`);
  return only ?? findVersion(context, name);
}

export function findVerification({ db }: Context, id: number): Verification {
  return orNotFound(verificationById(db).get({ key: id }), `verification ${id}`);
}

export function newestVerification({ db }: Context, version: string): Verification | null {
  return ranHereNewestFirst(db).get({ key: version }) ?? null;
}

/** What a patch must make pass in the fix's own tests. A run that reproduced nothing requires nothing, and so can't be resolved. */
export function requiredTests(finding: Finding): RequiredTests {
  return {
    failToPass: finding.state === "verified" ? testsIn(finding, "fail_to_pass") : [],
    passToPass: testsIn(finding, "pass_to_pass"),
  };
}

/** All that a patch must make pass, the suite included. */
export const listsOf = ({ finding, suite }: Pick<Verification, "finding" | "suite">): ReturnType<typeof wholeLists> =>
  wholeLists(requiredTests(finding), suite);

export function viewVerification(verification: Verification): VerificationView {
  const { id, job_id, finding, suite, build, runs, created_at } = verification;
  const { failToPass, passToPass } = listsOf(verification);
  return {
    id,
    job_id,
    ...finding,
    FAIL_TO_PASS: failToPass,
    PASS_TO_PASS: passToPass,
    flaky: testsIn(finding, "flaky"),
    suite,
    dockerfile_built: build.sandbox !== "local",
    build,
    runs,
    created_at,
  };
}

/** Whether its PASS_TO_PASS is not whole yet. A published package comes without its tests. */
export function lacksSuite(context: Context, { state, suite, version }: Verification): boolean {
  return state === "verified" && suite === null && findVersion(context, version).content.source.kind === "git";
}

export function isReleased({ db }: Context, { id }: Verification): boolean {
  return hasRow(db, releaseInstances, eq(releaseInstances.verification_id, id));
}

/** A link to a verification leads on to the copy that has its suite, unless a release holds it as it was. */
export function verificationToShow(
  context: Context,
  version: string,
  linked: Verification | null,
): Verification | null {
  const newest = newestVerification(context, version);
  if (!linked || linked.state === "imported") return newest;
  return newest?.suite?.evidence?.verification_id === linked.id && !isReleased(context, linked) ? newest : linked;
}

export function queueSuite(context: Context, verificationId: number, job: Placing): void {
  enqueue(context, { ...job, kind: "suite", subject: verificationId });
}

/** Stores a copy of the verification that has the suite, unless a newer one has replaced it meanwhile. */
export function recordSuite(
  context: Context,
  verification_id: number,
  job_id: number,
  { suite, evidence }: { suite: Suite; evidence: SuiteEvidence },
): void {
  const { id, created_at: _verified_at, ...verification } = findVerification(context, verification_id);
  if (newestVerification(context, verification.version)?.id !== id) return;
  context.db
    .insert(verifications)
    .values({ ...verification, suite: { ...suite, evidence: { ...evidence, job_id, verification_id } } })
    .run();
}
