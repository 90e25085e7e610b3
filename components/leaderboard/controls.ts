import type { SubmissionView } from "@/server/views/grading";

/** The gold patches must resolve everything, and the empty ones nothing. */
export function controlHolds({
  control,
  resolved,
  total,
}: Pick<SubmissionView, "control" | "resolved" | "total">): boolean {
  return resolved === (control === "gold" ? total : 0);
}
