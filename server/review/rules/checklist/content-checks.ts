import { clip, plural } from "../../../engine/base";
import { isUnsound, type TestFlag } from "../../../engine/checks";
import { editedCode, listParts, type VersionContent } from "../../../engine/task";
import { type Check, check, type Duplicate } from "./check";
import type { Leak } from "./leak";
import { licenceKind } from "./licence-kind";

/** Rounded down, so that only what is the same is 100%. */
export const alike = (similarity: number): string => `${Math.floor(similarity * 100)}%`;

export function leakCheck({ links, lines, added_lines }: Leak): Check {
  if (links.length > 0) return check("leak", "failed", "The statement links to the fix");
  if (added_lines === 0) return check("leak", "not_checked", "Leak: no new code to look for");
  if (lines === 0) return check("leak", "passed", "The statement doesn't quote the fix");
  const state = lines * 2 >= added_lines ? "failed" : "look";
  return check("leak", state, `Statement overlaps ${plural(lines, "line")} of the fix`);
}

export function newNamesCheck(newNames: readonly TestFlag[]): Check {
  return newNames.length > 0
    ? check("new_names", "look", `Tests lean on ${plural(newNames.length, "new name")}`)
    : check("new_names", "passed", "No new names found in the tests");
}

/** `duplicates` has the nearest first. */
export function duplicateCheck([nearest]: readonly Duplicate[]): Check {
  if (!nearest) return check("duplicate", "passed", "No near duplicate");
  if (nearest.same_fix) return check("duplicate", "failed", "Another instance has this fix");
  const part = nearest.patch >= nearest.statement ? "patch" : "statement";
  return check("duplicate", "look", `Near duplicate: ${part} ${alike(nearest[part])} alike`);
}

export function licenceCheck(licence: string | null): Check {
  if (!licence) return check("licence", "look", "Licence unknown");
  const kind = licenceKind(licence);
  const name = clip(licence, 40);
  if (kind === "unknown") return check("licence", "look", `Licence of unknown kind: ${name}`);
  return kind === "permissive"
    ? check("licence", "passed", `Permissive licence: ${name}`)
    : check("licence", "look", `Copyleft licence: ${name}`);
}

/** Lines that appear only where they apply. */
export function cautions(content: VersionContent): Check[] {
  const { test_flags = [], test_origin, recipe } = content;
  const edited = editedCode(content);
  const doubts = test_flags.filter(isUnsound).length;
  return [
    doubts > 0 && check("test_flags", "look", `${plural(doubts, "thing")} to check in the test`),
    test_origin === "model" &&
      check("model_test", "look", `A model ${edited.includes("test") ? "first " : ""}wrote the test`),
    recipe.revised === true && check("model_dockerfile", "look", "A model revised the Dockerfile"),
    edited.length > 0 && check("edited", "look", `A curator edited the ${listParts(edited)}`),
  ].filter((line) => line !== false);
}
