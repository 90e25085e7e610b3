import { and, desc, eq, ne, sql } from "drizzle-orm";
import { preparedOnce } from "../../../db/prepared";
import { verifications, versions } from "../../../db/schema";
import { orNotFound, Refusal } from "../../engine/base";
import { type Finding, type RequiredTests, testsIn, wholeLists } from "../../engine/task";
import type { Context } from "../../platform";
import type { VerificationView } from "../views/rounds";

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

export function viewVerification({
  id,
  job_id,
  finding,
  suite,
  build,
  runs,
  created_at,
}: Verification): VerificationView {
  const { failToPass, passToPass } = listsOf({ finding, suite });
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
