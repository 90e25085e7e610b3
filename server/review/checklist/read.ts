import { finderIn } from "../../engine/base";
import { changedSources } from "../../engine/checks";
import { METADATA_FILE } from "../../engine/languages";
import { readWorkspaceFiles } from "../../engine/scripts";
import { patchedFiles } from "../../engine/task";
import { authorise, type Context, remembered } from "../../platform";
import { lacksStatement, type Version } from "../../reproduce";
import { figuresFor, findProbe, findReading, newestHardening } from "../fairness/evidence";
import { findEvidence } from "../instances/read";
import { probeChecks, withoutInterface } from "../rules";
import {
  cautions,
  check,
  duplicateCheck,
  leakCheck,
  licenceCheck,
  NO_STATEMENT,
  newNamesCheck,
  runChecks,
  statementChecks,
} from "../rules/checklist/checks";
import { findOverlaps, linksToFix, newNamesIn } from "../rules/checklist/leak";
import type { ChecklistView, LicenceFilesView } from "../views/instances";
import { findDuplicates } from "./duplicates";

type Giveaways = Pick<ChecklistView, "leak" | "new_names">;

// A version never changes, and reading its workspace can take a second.
const giveaways = remembered<Giveaways>(500);

/** What of the fix the statement gives away, and what of it the tests take for granted. */
async function findGiveaways({ blobs }: Context, { content, workspace_blob }: Version): Promise<Giveaways> {
  const statement = `${content.title}\n\n${content.statement}`;
  const goldPatch = blobs.readText(content.gold_patch_blob);
  const testPatch = blobs.readText(content.test_patch_blob);
  const patched = patchedFiles(goldPatch);
  const changed = changedSources(goldPatch);
  const links = linksToFix(statement, { pull: content.pull, commit: content.source.fix_commit });

  function given(buggy: ReadonlyMap<string, string>): Giveaways {
    const files = patched.map((file) => ({ ...file, before: buggy.get(file.path) ?? file.before }));
    const sources = changed.map((source) => ({ ...source, buggy: buggy.get(source.path) ?? "" }));
    return {
      leak: { ...findOverlaps(withoutInterface(statement), files), links },
      new_names: newNamesIn(testPatch, content.test_files, { sources, issue: statement }),
    };
  }

  // The whole buggy files can only clear a suspicion, so with none they aren't read.
  const suspected = given(new Map(patched.map(({ path, before }) => [path, before])));
  if (suspected.leak.lines + suspected.new_names.length === 0) return suspected;
  const paths = new Set([...patched, ...changed].map(({ path }) => path));
  return given(await readWorkspaceFiles(await blobs.open(workspace_blob), (path) => paths.has(path)));
}

const LICENCE_FILE = /^(licen[cs]e|copying)([.-][\w.-]+)?$/i;
const METADATA = { git: null, npm: "package.json", pypi: METADATA_FILE };

export async function getChecklist(context: Context, id: string, verificationId?: number): Promise<ChecklistView> {
  authorise(context, "curator");
  const [version, verification] = findEvidence(context, id, verificationId);
  const { leak, new_names } = await giveaways(version.hash, () => findGiveaways(context, version));
  const { duplicates, compared_with } = await findDuplicates(context, version.content);
  const { content } = version;
  const verified = verification?.state === "verified" ? verification : null;
  const probe = verified ? findProbe(context, content)?.probe : undefined;
  const says = finderIn(`${content.title}\n${content.statement}`);
  const fallsShort = newestHardening(context, id)?.hardening.gold_falls_short.some(({ citation }) =>
    says(citation.replace(/…$/, "")),
  );
  const checks = [
    ...runChecks(verification),
    ...(lacksStatement(context, version)
      ? [NO_STATEMENT]
      : [leakCheck(leak), ...statementChecks(content.statement, findReading(context, content))]),
    // Once runs have shown what the tests need, a guess from their text adds nothing.
    ...(probe?.has_all_needs && probe.variants.every(({ kind }) => kind !== "inconclusive")
      ? []
      : [newNamesCheck(new_names)]),
    ...(verified
      ? probeChecks(figuresFor(context, { content, verification: verified }, probe), probe?.has_all_needs ?? false)
      : []),
    ...(fallsShort ? [check("gold_short", "look", "The gold patch may not do all that the statement asks")] : []),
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
