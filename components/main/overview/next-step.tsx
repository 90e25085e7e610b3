import { ArrowRight, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { Headlines } from "@/components/ui/page";
import { plural } from "@/server/engine/base";
import type { OverviewView } from "@/server/main";

export function Funnel({ overview: { funnel, latest_release } }: { overview: OverviewView }): ReactNode {
  const stages = [
    { label: "Taken on", value: funnel.candidates, note: "kept in triage, added or starters", href: "#candidates" },
    {
      label: "Verified",
      value: funnel.verified,
      note: "fail, then pass with the fix",
      href: "/review?show=reproduced",
    },
    { label: "Approved", value: funnel.approved, note: "by a curator", href: "/review?show=approved" },
    {
      label: "Released",
      value: funnel.released,
      note: latest_release ? `in ${latest_release}` : "no release yet",
      href: `/releases${latest_release ? `/${latest_release}` : ""}`,
    },
  ];
  const widest = Math.max(1, ...stages.map(({ value }) => value));
  const figures = stages.map((stage) => ({ ...stage, share: stage.value / widest }));
  return <Headlines label="From candidate to released" figures={figures} />;
}

interface Step {
  title: string;
  detail: string;
  action?: { label: string; href: string } | { label: string; startsStarterSet: true };
}

function chooseStep({
  under_way: underWay,
  starters: { total: starters, could_not_run: stuckStarters },
  awaiting_review,
  awaiting_release,
  awaiting_triage,
  latest_release,
  has_submission,
}: OverviewView): Step {
  if (awaiting_review > 0) {
    return {
      title: `Review ${plural(awaiting_review, "verified bug")}`,
      detail: "Each failed before its fix and passed after it. Nothing is released until you have looked and approved.",
      action: { label: "Start reviewing", href: "/review" },
    };
  }
  if (awaiting_triage > 0) {
    return {
      title: `Triage ${plural(awaiting_triage, "new candidate")}`,
      detail: "Keep the harness bugs, and Bugsmith reproduces them.",
      action: { label: "Start triage", href: "/triage" },
    };
  }
  if (underWay > 0) {
    return {
      title: `Verifying ${plural(underWay, "bug")}`,
      detail:
        "Each is fetched, built, and tested three times before its fix and three times after. Review each as it finishes.",
    };
  }
  if (awaiting_release > 0) {
    return {
      title: `Release ${plural(awaiting_release, "approved instance")}`,
      detail: "A release freezes them, with train and test splits, for researchers to download.",
      action: { label: "Prepare a release", href: "/releases" },
    };
  }
  if (stuckStarters > 0 && !latest_release) {
    return {
      title: `${plural(stuckStarters, "starter bug")} could not run`,
      detail: "Each says why below. They are fetched from the npm registry, so they need a connection.",
      action: { label: "Retry them all", startsStarterSet: true },
    };
  }
  if (latest_release) {
    return has_submission
      ? {
          title: `See who leads on ${latest_release}`,
          detail: "Every rate leads to the logs behind it.",
          action: { label: "Open the leaderboard", href: "/leaderboard" },
        }
      : {
          title: `Grade an agent on ${latest_release}`,
          detail: "Upload its predictions, or try a single patch.",
          action: { label: "Submit", href: "/submit" },
        };
  }
  return starters > 0
    ? {
        title: "Find more bugs",
        detail: "Bugsmith searches GitHub for fixed issues of agent projects, and imports other people's collections.",
        action: { label: "Set up discovery", href: "/discover" },
      }
    : {
        title: "Begin with the starter set",
        detail: "Eight real bugs in agent frameworks, fetched from the npm registry and verified on this machine.",
        action: { label: "Verify the starter set", startsStarterSet: true },
      };
}

export function NextStep({ overview }: { overview: OverviewView }): ReactNode {
  const { title, detail, action } = chooseStep(overview);
  return (
    <section
      aria-label="What to do next"
      className="flex flex-wrap items-center gap-x-6 gap-y-3 rounded-lg border border-accent/25 bg-accent-soft px-4 py-3.5"
    >
      <div className="min-w-0 flex-1 basis-72">
        <h2 className="text-[15px] font-semibold">{title}</h2>
        <p className="mt-0.5 text-sm text-muted">{detail}</p>
      </div>
      {action &&
        ("href" in action ? (
          <ButtonLink tone="primary" href={action.href}>
            {action.label}
            <ArrowRight className="size-3.5" />
          </ButtonLink>
        ) : (
          <ActionButton action={api.candidates.starter} input={undefined} tone="primary" icon={RotateCw}>
            {action.label}
          </ActionButton>
        ))}
    </section>
  );
}
