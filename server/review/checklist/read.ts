import { eq } from "drizzle-orm";
import { instances } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { METADATA_FILE } from "../../engine/languages";
import { readWorkspaceFiles } from "../../engine/scripts";
import { authorise, type Context, unknownId } from "../../platform";
import type { Verification, Version } from "../../reproduce";
import { findVerification, findVersion, newestVerification, verificationToShow } from "../../reproduce";
import { cautions, duplicateCheck, leakCheck, licenceCheck, newNamesCheck } from "../rules/checklist/content-checks";
import { runChecks } from "../rules/checklist/run-checks";
import type { ChecklistView, LicenceFilesView } from "../views/reviews";
import { findDuplicates } from "./duplicates";
import { readGiveaways } from "./giveaways";

const LICENCE_FILE = /^(licen[cs]e|copying)([.-][\w.-]+)?$/i;
const METADATA = { git: null, npm: "package.json", pypi: METADATA_FILE };

/** The current version with its newest verification, or the version that an earlier verification ran. */
function findEvidence(context: Context, id: string, verificationId?: number): [Version, Verification | null] {
  const instance = context.db.select().from(instances).where(eq(instances.id, id)).get();
  if (!instance) throw unknownId(context, "instance", id);
  const verification = verificationId
    ? findVerification(context, verificationId)
    : newestVerification(context, instance.current_version);
  const version = findVersion(context, verification?.version ?? instance.current_version);
  if (version.instance_id !== id) throw new Refusal("not_found", `Verification ${verificationId} is not of "${id}".`);
  return [version, verificationToShow(context, version.hash, verification)];
}

export async function getChecklist(context: Context, id: string, verificationId?: number): Promise<ChecklistView> {
  authorise(context, "curator");
  const [version, verification] = findEvidence(context, id, verificationId);
  const { leak, new_names } = await readGiveaways(context, version);
  const { duplicates, compared_with } = await findDuplicates(context, version.content);
  const checks = [
    ...runChecks(verification),
    leakCheck(leak),
    newNamesCheck(new_names),
    duplicateCheck(duplicates),
    licenceCheck(version.content.licence),
    ...cautions(version.content),
  ];
  const verification_id = verification?.id ?? null;
  return { version: version.hash, verification_id, checks, leak, new_names, duplicates, compared_with };
}

/** The licence files at the root of the buggy workspace, and a package's metadata. */
export async function getLicenceFiles(
  context: Context,
  id: string,
  verificationId?: number,
): Promise<LicenceFilesView> {
  authorise(context, "curator");
  const [{ content, workspace_blob }] = findEvidence(context, id, verificationId);
  const states = (path: string): boolean => LICENCE_FILE.test(path) || path === METADATA[content.source.kind];
  const files = await readWorkspaceFiles(await context.blobs.open(workspace_blob), states);
  return Array.from(files, ([path, text]) => ({ path, text })).sort((a, b) => (a.path < b.path ? -1 : 1));
}
