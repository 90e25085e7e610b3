import type { ReactNode } from "react";
import { plural } from "@/server/domain/text";
import { Notice } from "../ui/notice";

export function FlaggedNotice({ count }: { count: number }): ReactNode {
  if (count === 0) return null;
  return (
    <Notice
      tone="warn"
      title={`${plural(count, "prediction is", "predictions are")} flagged for tampering`}
      next={{ href: "/flagged", label: "Take a look" }}
    />
  );
}
