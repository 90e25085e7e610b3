import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/server/engine/base";
import type { PauseView } from "@/server/platform";

/** What is paused, why, and where to change that. */
export function Pauses({
  pauses,
  linked = true,
}: {
  pauses: readonly PauseView[] | undefined;
  linked?: boolean;
}): ReactNode {
  return pauses?.map(({ cause, reason, jobs }) => (
    <Notice
      key={cause}
      tone="warn"
      title={`${plural(jobs, "job is", "jobs are")} paused`}
      action={
        linked && (
          <ButtonLink small href="/settings">
            See the settings
          </ButtonLink>
        )
      }
    >
      {reason}
    </Notice>
  ));
}
