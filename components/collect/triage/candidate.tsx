import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { type ReactNode, useEffect, useState } from "react";
import { api, usePolled } from "@/components/api";
import { useStatus } from "@/components/main/system/system-page";
import { CopyableId, Facts, OutsideLink, Tag, When } from "@/components/ui/bits";
import { Loaded } from "@/components/ui/notice";
import { EvidenceTabs, Section } from "@/components/ui/panes";
import { Status, stateWord } from "@/components/ui/status";
import type { JudgmentView, TriageView } from "@/server/collect";
import { awaitsKeeping, type Vote } from "@/server/collect/rules";
import { isActive } from "@/server/platform/rules";
import { Actions } from "./actions";
import { Evidence } from "./evidence";
import { JudgeSection } from "./judge-section";
import { TABS, type Tab, type Triage, useView, type View } from "./use-triage";

const MERGED = { merge: "by a merge commit", squash: "squashed", rebase: "rebased" };

const short = (commit: string | null | undefined): ReactNode =>
  commit && <span className="font-mono text-xs">{commit.slice(0, 7)}</span>;

function About({ triaged: { report, imports } }: { triaged: TriageView }): ReactNode {
  const [, setView] = useView();
  const { fix } = report;
  const imported = imports.find(({ claims }) => claims.verdict)?.claims.verdict;
  return (
    <Section title="About">
      <Facts
        facts={{
          Repository: report.repo,
          "Pull request": fix?.pull && (
            <>
              {fix.url ? <OutsideLink href={fix.url}>#{fix.pull}</OutsideLink> : `#${fix.pull}`}
              {fix.merge_method && `, ${MERGED[fix.merge_method]}`}
            </>
          ),
          "Buggy commit": short(fix?.base_commit),
          "Fix commit": short(fix?.commit),
          Fixed: fix?.fixed_at?.slice(0, 10),
          Licence: report.licence ?? "Not known",
          "Imported verdict": imported && (
            <button type="button" className="link text-left" onClick={() => setView({ tab: "imported" })}>
              {imported.is_agent_issue ? "An agent issue" : "Not an agent issue"}
            </button>
          ),
        }}
      />
    </Section>
  );
}

function Progress({ triaged: { id, candidate, decisions } }: { triaged: TriageView }): ReactNode {
  return (
    <>
      {candidate.job && (
        <Section title="Reproduction">
          <Link href={`/candidates/${id}`} className="block text-sm wrap-anywhere hover:underline">
            <Status state={candidate.state} />
            <span className="mt-1 line-clamp-3 text-muted">{candidate.reason}</span>
          </Link>
        </Section>
      )}
      {decisions.length > 0 && (
        <Section title="Decisions">
          <ul className="space-y-1.5 text-sm">
            {[...decisions.entries()].map(([position, { candidate_id, decision, component, curator, created_at }]) => (
              <li key={position}>
                {decision ? stateWord(DECISION_STATES[decision]) : "Undecided"}
                {component && `, as ${component}`}
                {candidate_id !== id && `, when it was ${candidate_id}`}
                <span className="block text-xs text-muted">
                  {curator}, <When at={created_at} />
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

/** The verdict that the filters ask for, else the newest, and the vote whose reasons are shown. */
function verdictShown(
  { judgments }: TriageView,
  view: View,
  chosenCall: number | undefined,
): { judgment: JudgmentView | undefined; vote: Vote | undefined } {
  const judgment =
    judgments.find(({ prompt_version, model }) => prompt_version === view.prompt && model === view.model) ??
    judgments[0];
  const vote =
    judgment?.votes.find(({ call_id }) => call_id === chosenCall) ??
    judgment?.votes.find(({ verdict }) => verdict === judgment.verdict);
  return { judgment, vote };
}

function EvidencePane({ triaged, vote }: { triaged: TriageView; vote: Vote | undefined }): ReactNode {
  const [view, setView] = useView();
  const { id, decision, component, origin, imports } = triaged;
  const tabs = (Object.entries(TABS) as [Tab, string][]).filter(([tab]) => tab !== "imported" || imports.length > 0);
  const open = tabs.some(([tab]) => tab === view.tab) ? view.tab : "issue";
  const about = (
    <>
      {decision && <Status state={DECISION_STATES[decision]} />}
      <CopyableId id={id} />
      <Tag>{origin}</Tag>
      {component && <Tag>{component}</Tag>}
    </>
  );
  return (
    <EvidenceTabs
      key={id}
      title={triaged.title}
      about={about}
      tabs={tabs}
      open={open}
      onOpen={(tab) => setView({ tab })}
    >
      <Evidence triaged={triaged} vote={vote} tab={open} />
    </EvidenceTabs>
  );
}

export function Candidate({ id, triage }: { id: string; triage: Triage }): ReactNode {
  const [view, setView] = useView();
  const [chosenCall, chooseCall] = useState<number>();
  const isBusy = Boolean(useStatus().data?.active_jobs);
  const query = usePolled(
    api.triage.get.queryOptions({ input: { id } }),
    ({ judge_job, trace_job, candidate }) =>
      isBusy || [judge_job, trace_job, candidate.job].some((job) => isActive(job?.state)),
  );
  // Fetched ahead, so that the next one is there the moment that this one is decided.
  const next = triage.items[triage.items.findIndex((item) => item.id === id) + 1]?.id ?? id;
  useQuery(api.triage.get.queryOptions({ input: { id: next } }));
  // It may have been merged into another that has the same fix.
  const trueId = query.data?.id ?? id;
  useEffect(() => {
    if (trueId !== id) void setView({ id: trueId });
  }, [trueId, id, setView]);

  return (
    <div className="min-h-0 lg:grid lg:grid-cols-[minmax(0,1fr)_17rem] xl:grid-cols-[minmax(0,1fr)_20rem]">
      <Loaded query={query}>
        {(triaged) => <EvidencePane triaged={triaged} vote={verdictShown(triaged, view, chosenCall).vote} />}
      </Loaded>
      <aside aria-label="Verdict and decision" className="min-h-0 overflow-y-auto bg-panel max-lg:border-t lg:border-l">
        {/* Outside what loads, so that no key is lost between two candidates. */}
        {!query.error && <Actions triage={triage} />}
        {query.data && (
          <>
            {!awaitsKeeping(query.data.origin) && (
              <p className="border-b px-4 py-3 text-xs text-muted">
                This bug runs whatever you decide here, which only scores the judge. To take it out of the bench, reject
                it in Review.
              </p>
            )}
            <JudgeSection
              triaged={query.data}
              {...verdictShown(query.data, view, chosenCall)}
              onChoose={({ call_id }) => chooseCall(call_id)}
            />
            <Progress triaged={query.data} />
            <About triaged={query.data} />
          </>
        )}
      </aside>
    </div>
  );
}

export const DECISION_STATES = { keep: "kept", drop: "dropped", unusable: "unusable" } as const;
