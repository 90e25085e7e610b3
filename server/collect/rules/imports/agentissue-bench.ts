import { decodeUtf8 } from "../../../engine/base";
import { commitHash, fields, issueNumberIn, label, readFields, readGitHubAddress, refuse, text } from "./fields";
import { type FolderFile, type FolderFormat, fromJsonFile, logTextOf, onlyFile, textOf } from "./files";
import { bareFix, bareIssue, joinPatches, type RawRecord } from "./records";

const ISSUE_NUMBER = /[_-](\d{1,9})$/;
const LINK = /^commit_link\.txt$/i;
const PATCH = /\.(?:patch|diff)$/i;
const METADATA = /^metadata\.json$/i;
const SCRIPT = /^(?:repro(?:duce|_script)\.(?:py|sh|[cm]?[jt]s)|dockerfile(?:\.benchmark)?|run_test_entrypoint\.sh)$/i;

// Some folders have it. Its commits are left alone: the patch belongs with commit_link.txt.
const metadataSchema = fields({
  issue_github_url: text.default(""),
  title: label.optional(),
  description: text.default(""),
});

/** The link is to the buggy commit, not the fix. */
function buggyCommit(link: FolderFile): { repo: string; commit: string } {
  const address = readGitHubAddress(textOf(link));
  const commit = commitHash.safeParse(/^(?:commits?|tree)\/(\w+)\/?$/i.exec(address?.rest ?? "")?.[1]).data;
  if (!address || !commit) refuse(`${link.name} must hold one address, as https://github.com/owner/name/commit/hash`);
  return { repo: address.repo, commit };
}

function read(folderName: string, files: readonly FolderFile[]): RawRecord {
  const { repo, commit } = buggyCommit(onlyFile(files, LINK) ?? refuse("it has a patch, but no commit_link.txt"));
  const patchFile = onlyFile(files, PATCH) ?? refuse("it has commit_link.txt, but no <pull request>.patch");
  const metadataFile = onlyFile(files, METADATA);
  const metadata = metadataFile && fromJsonFile(metadataFile, (value) => readFields(metadataSchema, value));

  const issueAddress = readGitHubAddress(metadata?.issue_github_url ?? "");
  const number = (issueAddress && issueNumberIn(issueAddress)) ?? (Number(ISSUE_NUMBER.exec(folderName)?.[1]) || null);
  const pull = Number(/^(\d{1,9})\.\w+$/.exec(patchFile.name)?.[1]) || null;

  const { patch, paths, notes } = joinPatches({ [patchFile.name]: decodeUtf8(patchFile.bytes, patchFile.name) });
  if (patch === null) refuse(`${patchFile.name} is empty`);
  const commits = patch.match(/^From [0-9a-f]{40} /gm)?.length ?? 0;
  if (commits > 1) notes.push(`The patch is a series of ${commits} commits.`);
  if (pull !== null && pull === number) {
    notes.push(`The issue and the pull request are both given as ${pull}, so one of the two numbers is wrong.`);
  }
  return {
    format: "agentissue_bench",
    repo,
    issues: [{ ...bareIssue(repo, number, pull), title: metadata?.title ?? null, body: metadata?.description ?? "" }],
    fix: { ...bareFix(repo, pull), base_commit: commit, patch, paths, notes },
    files: files.filter(({ name }) => SCRIPT.test(name)).map((file) => ({ name: file.name, text: logTextOf(file) })),
  };
}

export const agentIssueBench: FolderFormat = {
  matches: (folderName, fileNames) =>
    fileNames.some((name) => LINK.test(name) || (ISSUE_NUMBER.test(folderName) && /^\d+\.patch$/i.test(name))),
  takes: (fileName) => [LINK, PATCH, METADATA, SCRIPT].some((pattern) => pattern.test(fileName)),
  read,
};
