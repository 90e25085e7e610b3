import { Lock, LockOpen } from "lucide-react";
import type { ReactNode } from "react";
import { useMay } from "@/components/platform/accounts/me";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { plural } from "@/server/engine/base";
import type { OverviewView } from "@/server/main";
import type { ReleaseView } from "@/server/release";
import { dayName } from "@/server/release/rules";

/** In place of the runs, which an imported instance doesn't bring. */
export function NotVerifiedHere(): ReactNode {
  return (
    <Notice tone="muted" title="Not verified here">
      It came with an imported release, whose runs stayed behind. That release's controls run it here.
    </Notice>
  );
}

export function ReleaseDue({ due }: { due: OverviewView["release_due"] }): ReactNode {
  if (!due) return null;
  return (
    <Notice
      tone="warn"
      title={`Release ${due.name} is due`}
      action={<ButtonLink href="/releases">Open the draft</ButtonLink>}
    >
      The draft has {due.changes}, and has been due since {dayName(due.due_on)}. Nothing is published until a curator
      does it.
    </Notice>
  );
}

export function SealedTag(): ReactNode {
  return (
    <span className="inline-flex items-center gap-1 rounded border border-accent/25 bg-accent-soft px-1.5 py-px align-middle font-sans text-xs font-normal whitespace-nowrap text-ink">
      <Lock className="size-3 text-accent" />
      sealed
    </span>
  );
}

/** Stands where an answer would be. */
export function Withheld({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="rounded-lg border bg-panel">
      <Empty icon={Lock} title={title}>
        {children}
      </Empty>
    </section>
  );
}

export function WithheldPrediction({ hasPatch }: { hasPatch: boolean }): ReactNode {
  return hasPatch ? (
    <Notice tone="muted" icon={Lock} title="The run is sealed">
      A patch runs beside the hidden tests and could print them, so only curators see its log and which tests passed.
      Only you and they see your patch.
    </Notice>
  ) : (
    <Withheld title="The patch and its run are sealed">
      A patch, a log or a trajectory could give this instance's answer away, so the outcome is all that is public.
    </Withheld>
  );
}

/** How much of a sealed release is sealed today, as another release can make its instances public. */
export function ReleaseSeal({ release }: { release: ReleaseView }): ReactNode {
  const isCurator = useMay("curator");
  if (!release.sealed || release.splits.test.instances === 0) return null;
  const sealed = release.members.filter((member) => member.sealed).length;
  const open = release.splits.test.instances - sealed;
  if (sealed === 0) {
    return (
      <Notice tone="muted" icon={LockOpen} title="Published sealed, and now open">
        Other releases have made the answers of its whole test split public.
      </Notice>
    );
  }
  return (
    <Notice tone="muted" icon={Lock} title={open > 0 ? "Part of the test split is sealed" : "The test split is sealed"}>
      Only curators {isCurator && "like you "}can see the fix, tests and logs of {plural(sealed, "instance")}.
      {open > 0 && ` Other releases have made those of the other ${open} public.`} Anyone can read the statements, and
      predictions are graded here.
    </Notice>
  );
}
