import { FileQuestion, MessageSquareDashed } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { ImportedEvidence } from "@/components/collect/imports/imported-evidence";
import { StoredCall } from "@/components/platform/models/call";
import { OutsideLink, Tag } from "@/components/ui/bits";
import { ActionButton } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { PatchViewer } from "@/components/viewers/diff";
import { Markdown } from "@/components/viewers/markdown";
import type { TriageView } from "@/server/collect";
import { awaitsKeeping, type ReportedIssue, UNKNOWN_ISSUE, type Vote } from "@/server/collect/rules";
import { listSome, plural } from "@/server/engine/base";
import { isTestPath } from "@/server/engine/languages";
import { isSourcePath } from "@/server/engine/task";
import { isOpen } from "@/server/platform/rules";
import type { Tab } from "./use-triage";

interface Props {
  triaged: TriageView;
  vote: Vote | undefined;
}

const quotedIn = (vote: Vote | undefined, place: "issue" | "patch"): string[] =>
  vote?.quotations.filter(({ found_in }) => found_in === place).map(({ text }) => text) ?? [];

function AskGitHub({ triaged: { id, origin, trace_job } }: Pick<Props, "triaged">): ReactNode {
  if (!awaitsKeeping(origin)) return null;
  return (
    <ActionButton action={api.discovery.trace} input={{ id }} small busy={isOpen(trace_job?.state)}>
      Ask GitHub
    </ActionButton>
  );
}

/** In place of an issue or a patch that is not at hand. */
function NotKnown({
  triaged,
  title,
  children,
}: Pick<Props, "triaged"> & { title: string; children: ReactNode }): ReactNode {
  const { trace_job: job, report } = triaged;
  const isAsking = isOpen(job?.state);
  return (
    <Empty icon={FileQuestion} title={isAsking ? "Asking GitHub…" : title} action={<AskGitHub triaged={triaged} />}>
      {job?.error ?? (isAsking ? "This takes a few requests." : (report.why_no_fix ?? children))}
    </Empty>
  );
}

function Issue({ issue, quotations }: { issue: ReportedIssue; quotations: string[] }): ReactNode {
  const { number, url, title, body, labels, closed_at } = issue;
  return (
    <article className="rounded-lg border bg-panel">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1 border-b px-5 py-2 text-xs text-muted empty:hidden">
        {url && <OutsideLink href={url}>{number ? `#${number}` : "Source"}</OutsideLink>}
        {closed_at && <span>closed on {closed_at.slice(0, 10)}</span>}
        {[...new Set(labels)].map((label) => (
          <Tag key={label}>{label}</Tag>
        ))}
      </p>
      <div className="p-5">
        <Markdown title={title ?? undefined} quotations={quotations}>
          {body || "_It has no text._"}
        </Markdown>
      </div>
    </article>
  );
}

function Issues({ triaged, vote }: Props): ReactNode {
  const issues = triaged.report.issues.filter(({ title }) => title !== null);
  const { message, fix } = triaged.report;
  if (issues.length === 0 && message) {
    return (
      <div className="mx-auto max-w-3xl space-y-3">
        <p className="text-sm text-muted">
          It has no issue, so this is its commit message. It can be verified, and needs a statement before approval.
        </p>
        <Issue issue={{ ...UNKNOWN_ISSUE, ...message, url: fix?.url ?? null }} quotations={quotedIn(vote, "issue")} />
      </div>
    );
  }
  if (issues.length === 0) {
    return (
      <NotKnown triaged={triaged} title="Only its number is known">
        The next run of discovery fetches its text, and the judge reads it then.
      </NotKnown>
    );
  }
  return (
    <div className="mx-auto max-w-3xl space-y-3">
      {issues.length > 1 && <p className="text-sm text-muted">One fix closed these {issues.length} issues.</p>}
      {issues.map((issue) => (
        <Issue key={issue.number} issue={issue} quotations={quotedIn(vote, "issue")} />
      ))}
    </div>
  );
}

function Patch({ triaged, vote }: Props): ReactNode {
  const { fix, linked_pulls } = triaged.report;
  if (!fix?.patch_blob) {
    const mentions = listSome(
      linked_pulls.map((number) => `#${number}`),
      8,
    );
    return (
      <NotKnown triaged={triaged} title="No patch yet">
        {fix?.notes.join(" ") ||
          (!awaitsKeeping(triaged.origin) && "It is cut once the bug has been fetched.") ||
          `${mentions && `It is mentioned by ${mentions}. `}Keeping it, or the next run of discovery, asks GitHub for its fix.`}
      </NotKnown>
    );
  }
  const source = fix.paths.filter(isSourcePath).length;
  const tests = fix.paths.filter(isTestPath).length;
  const others = fix.paths.length - source - tests;
  return (
    <PatchViewer blob={fix.patch_blob} fileName={`${triaged.id}.patch`} quotations={quotedIn(vote, "patch")}>
      {plural(source, "source file")}, {plural(tests, "test file")}
      {others > 0 && `, ${others} of docs or CI`}. {fix.notes.join(" ")}
    </PatchViewer>
  );
}

function Prompt({ vote }: Props): ReactNode {
  return vote ? (
    <StoredCall id={vote.call_id} />
  ) : (
    <Empty icon={MessageSquareDashed} title="The judge has given no verdict">
      Once it has, the exact prompt and its reply are here.
    </Empty>
  );
}

export function Evidence({ tab, ...props }: Props & { tab: Tab }): ReactNode {
  const { triaged } = props;
  if (tab === "imported") return <ImportedEvidence imports={triaged.imports} />;
  if (tab === "prompt") return <Prompt {...props} />;
  return (
    <div className="space-y-3">
      {triaged.changes === "no_source" && (
        <Notice
          tone="warn"
          title="This patch changes no source"
          action={!triaged.report.traced && <AskGitHub triaged={triaged} />}
        >
          It touches only tests, docs or CI, so it can't be the fix.
          {!triaged.report.traced && " The file may hold only a part of the pull request."}
        </Notice>
      )}
      {tab === "issue" ? <Issues {...props} /> : <Patch {...props} />}
    </div>
  );
}
