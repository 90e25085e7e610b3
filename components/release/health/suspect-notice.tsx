import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/bits";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/server/engine/base";
import type { OverviewView } from "@/server/main";

const MOST_NAMED = 5;

export function SuspectNotice({ suspects }: Pick<OverviewView, "suspects">): ReactNode {
  if (suspects.length === 0) return null;
  return (
    <Notice tone="warn" title={`The gold patch of ${plural(suspects.length, "instance")} failed during grading`}>
      No patch was blamed for it. A health check will tell a flaky test from rot.
      <span className="mt-1 flex flex-wrap gap-x-4 font-mono text-xs">
        {suspects.slice(0, MOST_NAMED).map(({ instance_id, verification_id }) => (
          <TextLink
            key={verification_id}
            href={`/instances/${instance_id}?verification=${verification_id}#health`}
            className="underline"
          >
            {instance_id}
          </TextLink>
        ))}
      </span>
    </Notice>
  );
}
