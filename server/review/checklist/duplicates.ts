import { fixKeys, type VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { findVersion } from "../../reproduce";
import type { Duplicate } from "../rules/checklist/check";
import { estimateSimilarity, NEAR, similarity } from "../rules/checklist/similarity";
import type { ChecklistView } from "../views/reviews";
import { openSketchbook, shinglesOf } from "./sketches";

const MOST = { compared: 20, listed: 10 };
/** Three standard errors of an estimate below what counts. */
const LIKELY = NEAR - 0.15;

const nearness = ({ same_fix, patch, statement }: Pick<Duplicate, "same_fix" | "patch" | "statement">): number =>
  Number(same_fix) * 2 + Math.max(patch, statement);

/** Sketches pick the likely ones among the other instances' current versions, and those are compared in full. */
export async function findDuplicates(
  context: Context,
  content: VersionContent,
): Promise<Pick<ChecklistView, "duplicates" | "compared_with">> {
  const book = await openSketchbook(context);
  const own = shinglesOf(context, content);
  const keys = fixKeys(content);
  const likely = new Set([
    ...keys.flatMap((key) => book.byFix.get(key) ?? []),
    ...book.patch.alike(own.patch, LIKELY),
    ...book.statement.alike(own.statement, LIKELY),
  ]);

  const duplicates = [...likely]
    .filter(
      ({ instance_id, version }) => instance_id !== content.instance_id && book.current.get(instance_id) === version,
    )
    .map((other) => ({
      instance_id: other.instance_id,
      version: other.version,
      same_fix: other.fix_keys.some((key) => keys.includes(key)),
      patch: estimateSimilarity(own.patch, other.patch),
      statement: estimateSimilarity(own.statement, other.statement),
    }))
    .sort((a, b) => nearness(b) - nearness(a) || (a.instance_id < b.instance_id ? -1 : 1))
    .slice(0, MOST.compared)
    .map(({ version, same_fix }): Duplicate => {
      const other = findVersion(context, version).content;
      const { patch, statement } = shinglesOf(context, other);
      return {
        instance_id: other.instance_id,
        title: other.title,
        same_fix,
        patch: similarity(own.patch, patch),
        statement: similarity(own.statement, statement),
      };
    })
    .filter((other) => nearness(other) >= NEAR)
    .sort((a, b) => nearness(b) - nearness(a));
  const compared_with = book.current.size - Number(book.current.has(content.instance_id));
  return { duplicates: duplicates.slice(0, MOST.listed), compared_with };
}
