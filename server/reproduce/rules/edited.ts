import { hashOf } from "../../engine/base";
import { editedCode, type Part, partSchema, type VersionContent } from "../../engine/task";

export function markEdited({ edited = [], ...content }: VersionContent, part: Part, isEdited = true): VersionContent {
  const parts = partSchema.options.filter((each) => (each === part ? isEdited : edited.includes(each)));
  return parts.length > 0 ? { ...content, edited: parts } : content;
}

const FIELDS: Record<Part, readonly (keyof VersionContent)[]> = {
  statement: ["title", "statement", "restated"],
  patch: ["gold_patch_blob"],
  test: [
    "test_patch_blob",
    "test_files",
    "test_patch_paths",
    "test_origin",
    "related_tests",
    "test_trusted",
    "left_out_tests",
    "hardened",
  ],
  dockerfile: ["dockerfile", "recipe"],
};

/** One part as another version has it, with whoever wrote it there. */
export function withPartOf(content: VersionContent, other: VersionContent, part: Part): VersionContent {
  const fields = Object.fromEntries(FIELDS[part].map((field) => [field, other[field]]));
  return markEdited({ ...content, ...fields }, part, other.edited?.includes(part) ?? false);
}

/** The same for versions that run the same tests in the same environment, whatever their statements and patches. */
export function setupKey(content: VersionContent): string {
  const ignored = { title: null, statement: null, restated: null, test_flags: null, gold_patch_blob: null };
  return hashOf({ ...content, ...ignored, edited: editedCode(content) });
}

/** The pipeline's new content, with the statement as a curator left it. */
export function keepEditedStatement(content: VersionContent, current: VersionContent): VersionContent {
  if (!current.edited?.includes("statement")) return content;
  return setupKey(content) === setupKey(current)
    ? { ...current, gold_patch_blob: content.gold_patch_blob }
    : withPartOf(content, current, "statement");
}
