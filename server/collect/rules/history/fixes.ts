import { z } from "zod";
import { isTestPath, mayBeShipped } from "../../../engine/languages";
import type { ChangedFile } from "../../../engine/ports";
import { changesIn, isOfProduct, isSourcePath } from "../../../engine/task";
import { closedByMessage } from "../github/closing";
import type { Landed } from "./landings";

export const PASSED_OVER = {
  feature: "Adds a feature",
  chore: "Upkeep, docs or a release",
  unclear: "Doesn't say that it fixes anything",
  no_source: "Changes no source",
  too_large: "Too large for one fix",
  revert: "Reverts another commit",
  reverted: "Was reverted later",
  same_pull: "Names the pull request of an earlier fix",
  merge: "Only joins two branches",
  no_parent: "Has no commit before it",
} as const;
export type PassedOver = keyof typeof PASSED_OVER;
export const passedOverSchema = z.enum(Object.keys(PASSED_OVER) as [PassedOver, ...PassedOver[]]);

const MOST_SOURCE_FILES = 40;
const READ_OF_TITLE = 300;

const anyOf = (words: string): string => `(?:${words.trim().replace(/\s+/g, "|").replaceAll("_", " ")})`;

const FIX = anyOf("fix fixe[sd] fixing bug bugs bug-?fix(?:es)? hot-?fix regression");
const FEATURE = anyOf(
  "feat features? enh enhancement add added adds adding implement\\w* introduc\\w+ new support allow enable expose",
);
const UPKEEP = anyOf(`
  chores? docs? documentation ci cicd build tests? testing style refactor\\w* ref perf release releases? version bump\\w*
  deps dependencies deps-dev examples? samples? lint i18n cleanup clean_up rename\\w* deprecate\\w* infra`);
/** Words that a fix often starts with, but so does other work. */
const MENDS = anyOf(`
  handles? handled prevents? avoids? ensures? preserves? guard correct correctly properly repair restore resolves? resolved
  don'?t do_not never stop keep skip ignore catch respect honou?r propagate escape reject tolerate`);
const SYMPTOM = anyOf("crash\\w* broken incorrect\\w* wrong\\w* race_condition deadlock hangs? leak\\w* infinite_loop");
const NO_BEHAVIOUR = anyOf(`
  lint\\w* format formatting style docs? documentation docstrings? comments? readme links? mypy pyright ruff eslint
  type_(?:hints?|annotations?|check\\w*|errors?) typing ci tests? build examples? grammar wording quality`);

const whole = (words: string): RegExp => new RegExp(`^${words}$`);
const starting = (words: string): RegExp => new RegExp(`^${words}(?![\\w-])`);
const anywhere = (words: string): RegExp => new RegExp(`(?<![\\w-])${words}(?![\\w-])`);

const IS = { fix: whole(FIX), feature: whole(FEATURE), upkeep: whole(UPKEEP) };
const STARTS = { fix: starting(FIX), feature: starting(FEATURE), upkeep: starting(UPKEEP), mending: starting(MENDS) };
const HOLDS = {
  fix: anywhere(FIX),
  symptom: anywhere(SYMPTOM),
  lack: anywhere(anyOf("to_fix to_prevent to_avoid missing")),
  noBehaviour: anywhere(NO_BEHAVIOUR),
};

/** Such as `fix(core)!: `, `core[patch]: `, `[Bug] ` or `:bug: `. */
const LABEL =
  /^[^\p{L}\d[]*(?:\[([^\]]{1,40})\]:?|([\w ,&./@-]{1,30}?)(?:[([]([^)\]]{1,60})[)\]])?!? ?:(?!\S*\/\/))\s*/u;

function withoutLabels(title: string): { kinds: string[]; scopes: string[]; text: string } {
  const kinds: string[] = [];
  const scopes: string[] = [];
  let text = title
    .slice(0, READ_OF_TITLE)
    .toLowerCase()
    .replace(/^\s*(🐛|🐞|🚑)/u, "bug:");
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const kind = (label[1] ?? label[2] ?? "").trim();
    // "Fix the loop: it hung" has a colon and no label.
    if (label[2] && /\w \w/.test(kind) && kind !== "bug fix") break;
    kinds.push(kind.replace(" ", ""));
    if (label[3]) scopes.push(label[3]);
    text = text.slice(label[0].length);
  }
  return { kinds, scopes, text: text.replace(/^[^\p{L}]+/u, "") };
}

type NoFix = "feature" | "chore" | "unclear";

/** A message that may be a fix's is taken for one where tests change with it, and otherwise for `ifUntested`. */
type Told = "fix" | NoFix | { ifUntested: NoFix };

function toldBy({ title, body, branch }: Landed): Told {
  const { kinds, scopes, text } = withoutLabels(title.replace(/^(?:Reapply "|Revert "Revert ")/, ""));
  const [branchKind = ""] = branch.toLowerCase().split(/[/_-]/);
  if (/\b(typos?|spelling|misspell\w*)\b/.test(text)) return "chore";
  const fix: Told = HOLDS.noBehaviour.test(text) ? { ifUntested: "chore" } : "fix";

  if (kinds.some((kind) => IS.fix.test(kind))) return scopes.some((scope) => IS.upkeep.test(scope)) ? "chore" : fix;
  if (kinds.some((kind) => IS.feature.test(kind))) return "feature";
  if (kinds.some((kind) => IS.upkeep.test(kind))) return "chore";
  if (STARTS.fix.test(text) || IS.fix.test(branchKind)) return fix;
  if (/^feat(ure)?s?$/.test(branchKind)) return "feature";
  if (STARTS.upkeep.test(text)) return "chore";
  if (STARTS.feature.test(text)) return HOLDS.lack.test(text) ? { ifUntested: "feature" } : "feature";
  if (HOLDS.fix.test(text)) return fix;
  const isHinted = STARTS.mending.test(text) || HOLDS.symptom.test(text) || closedByMessage(body).length > 0;
  return isHinted ? { ifUntested: "unclear" } : "unclear";
}

const REVERT = /^(?:revert|roll ?back)\b(?! "Revert ")/i;
const isRevert = ({ title }: Landed): boolean => REVERT.test(title);

/** The commits that a later one takes back, which git and GitHub each name in their own way. */
export function revertedAmong(landed: readonly Landed[]): Set<string> {
  const reverted = new Set<string>();
  const earlier = new Map<string, string>();
  for (const each of landed) {
    const { commit, pull, title, body } = each;
    const names = [
      ...Array.from(body.matchAll(/This reverts commit ([0-9a-f]{7})/g), ([, hash]) => hash),
      ...Array.from(body.matchAll(/^Reverts [\w./-]{0,200}(#\d+)/gm), ([, number]) => number),
    ];
    if (isRevert(each)) {
      const targets = names.flatMap((name) => earlier.get(name ?? "") ?? []);
      const byTitle = earlier.get(/^Revert "(.*)"/.exec(title)?.[1] ?? "");
      for (const target of targets.length > 0 || !byTitle ? targets : [byTitle]) reverted.add(target);
    }
    for (const name of [commit.commit.slice(0, 7), title, pull && `#${pull}`])
      if (name) earlier.set(name, commit.commit);
  }
  return reverted;
}

/** Why it is no fix, as far as its message and its place in the history tell. */
export function whyNotByMessage(landed: Landed, reverted: ReadonlySet<string>): PassedOver | null {
  if (landed.commit.parents.length === 0) return "no_parent";
  if (landed.joinsBranches) return "merge";
  if (isRevert(landed)) return "revert";
  const told = toldBy(landed);
  if (typeof told === "string" && told !== "fix") return told;
  return reverted.has(landed.commit.commit) ? "reverted" : null;
}

/** Why one whose message may be a fix's is none, by what it changes. */
export function whyNotByChange(landed: Landed, files: readonly ChangedFile[]): PassedOver | null {
  const paths = files.map(({ path }) => path);
  const restsOnDoubt = !paths.some(isSourcePath) && changesIn(paths) !== "no_source";
  const source = files.filter(restsOnDoubt ? ({ path }) => mayBeShipped(path) : isOfProduct);
  if (source.length === 0) return "no_source";
  if (source.length > MOST_SOURCE_FILES) return "too_large";
  if (source.every(({ isNew }) => isNew)) return "feature";
  const told = toldBy(landed);
  return typeof told === "string" || files.some(({ path }) => isTestPath(path)) ? null : told.ifUntested;
}
