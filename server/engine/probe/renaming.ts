import { posix } from "node:path";
import { groupBy } from "../base/collections";
import { languageOf } from "../languages/test-paths";
import { eachWorkspaceFile } from "../scripts/workspace-files";
import { type NeedKind, wholeWord } from "../task/probe";
import type { Mention, Replacement } from "./survey";
import type { SurveyedFile, SurveyedFix } from "./surveyed-fix";

/** A name that the fix chose. */
export interface Introduced {
  name: string;
  kind: Exclude<NeedKind, "message">;
  file: SurveyedFile;
  row: number;
}

/** Where a name is several things, it is called by the first. */
const KINDS: readonly Introduced["kind"][] = ["function", "type", "value", "parameter", "attribute", "file", "key"];
const GIVEN_BY_THE_LANGUAGE =
  /^(__\w+__|self|cls|args|kwargs|constructor|main|index|mod|lib|to(JSON|String)|valueOf|then|signal|cause|equals|hashCode|String|Error|Unwrap|.?)$/;

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, "");
const isCompound = (name: string): boolean => /[a-z\d][_-][a-z\d]/i.test(name) || /[a-z\d][A-Z]/.test(name);

function candidatesIn(file: SurveyedFile): Introduced[] {
  const { diff, surveys } = file;
  const known = new Set(surveys.before.names);
  const ofCode = surveys.after.mentions.flatMap(({ name, kind, row }) =>
    kind && !known.has(name) ? { name, kind, file, row } : [],
  );
  return diff.status === "added" ? [...ofCode, { name: stemOf(diff.path), kind: "file", file, row: 0 }] : ofCode;
}

/**
 * A solver can find a name of several words anywhere in the project, a key wherever it is used as one, and a method
 * wherever another class has it. Any other plain word that is new to its file counts as new, since any large project has it somewhere.
 */
function tellTale({ name, kind }: Introduced): RegExp | null {
  if (isCompound(name)) return wholeWord(name);
  const { source } = wholeWord(name);
  if (kind === "function")
    return new RegExp(
      `\\b(def|fn|func|function|async|public|protected) [^=\\n]{0,80}${source}\\(|^\\s*${source}\\(.*[{;]$`,
      "m",
    );
  return kind === "key" ? new RegExp(`["'.]${source}|${source}["']?\\??\\s*[:=]`) : null;
}

/** Those that the tests use. No test can depend on a name that it doesn't hold. */
export async function findIntroduced(fix: SurveyedFix, testText: string, workspace: Blob): Promise<Introduced[]> {
  const byName = groupBy(fix.files.flatMap(candidatesIn), ({ name }) => name);
  const used = [...byName]
    .filter(([name]) => !GIVEN_BY_THE_LANGUAGE.test(name) && wholeWord(name).test(testText))
    .map(([, all]) => all.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))[0] as Introduced);
  const unseen = new Map(used.map((each) => [each, tellTale(each)]));
  if ([...unseen.values()].every((pattern) => pattern === null)) return used;
  await eachWorkspaceFile(
    workspace,
    (path) => languageOf(path) !== null,
    (_path, text) => {
      for (const [each, pattern] of unseen) if (text.includes(each.name) && pattern?.test(text)) unseen.delete(each);
    },
  );
  return [...unseen.keys()];
}

/** In the same style, and with the same first letter, which makes a name public in Go and private in Python. */
export function otherName(name: string): string {
  if (/^[A-Z\d_]+$/.test(name)) return `${name}_ALT`;
  return /[A-Z]/.test(name) ? `${name}Alt` : `${name}_alt`;
}

/** The fix with that name changed wherever the fix writes it. */
export function renamedFix(fix: SurveyedFix, name: string): string {
  const all = fix.files.flatMap(({ surveys }) => surveys.after.mentions).filter((each) => each.name === name);
  const owners = new Set(all.flatMap((mention) => mention.owners ?? []));
  const moved = fix.files.filter(({ diff }) => diff.status === "added" && stemOf(diff.path) === name);
  const inPath = new RegExp(`(?<=/)${wholeWord(name).source}(?=(\\.\\w+)?$)`);

  function replacementAt(mention: Mention): Replacement | [] {
    const { start, end, callee, isQuoted } = mention;
    // A parameter is often handed on to someone else's of the same name.
    const isOthers = callee !== undefined && owners.size > 0 && !owners.has(callee);
    if (mention.name === name) return isOthers ? [] : { start, end, text: otherName(name) };
    const isPath = isQuoted && moved.length > 0 && inPath.test(mention.name);
    return isPath ? { start, end, text: mention.name.replace(inPath, () => otherName(name)) } : [];
  }
  return fix.reworked(
    fix.files.map((file) => {
      const { path } = file.diff;
      const movedTo = posix.join(posix.dirname(path), otherName(name) + posix.basename(path).slice(name.length));
      const replacements = file.surveys.after.mentions.flatMap(replacementAt);
      return { file, replacements, path: moved.includes(file) ? movedTo : path };
    }),
  );
}

export const renamedIn = (text: string, name: string): string =>
  text.replace(wholeWord(name, "g"), () => otherName(name));

/** Only its added lines change, so it still applies. */
export const renamedTests = (testPatch: string, name: string): string =>
  testPatch.replace(/^\+(?!\+\+ ).*/gm, (line) => renamedIn(line, name));
