import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/server/engine/base";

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
