"use client";

import { type QueryClient, useQuery, useQueryClient } from "@tanstack/react-query";
import { CheckCheck, Hourglass, Inbox, SearchX } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import { memo, type ReactNode, useEffect, useState } from "react";
import { api, POLL_MS, pollWhile } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { useStatus } from "@/components/main/system/system-page";
import { checklistQuery } from "@/components/review/checklist/check-line";
import { CommentsTab, LineComments } from "@/components/review/comments/comments";
import { CopyableId, Tag } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Loaded, Skeleton } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { EvidenceTabs } from "@/components/ui/panes";
import { Status } from "@/components/ui/status";
import { blobQuery } from "@/components/viewers/diff";
import { openingQuery } from "@/components/viewers/log/source";
import { parseMarkdown } from "@/components/viewers/markdown";
import { plural } from "@/server/engine/base";
import { isActive } from "@/server/platform/rules";
import type { InstanceView } from "@/server/review";
import { afterPaint, PAINT_MS } from "./after-paint";
import { DecisionPane } from "./decision-pane";
import { Evidence } from "./evidence";
import { QueuePane } from "./queue-pane";
import { type Queue, useQueue } from "./use-queue";
import { useVerdicts, type Verdicts } from "./use-verdicts";
import { firstTabOf, TABS, type Tab, useView, ViewProvider } from "./use-view";

const SOURCE_KINDS = { git: "git commit", npm: "npm release", pypi: "PyPI release" };

const EvidencePane = memo(function EvidencePane({ instance }: { instance: InstanceView }): ReactNode {
  const { view, setView } = useView();
  const open = view.tab ?? firstTabOf(instance);
  const id = instance.instance_id;
  const conversation = useQuery(
    afterPaint(api.reviews.comments.queryOptions({ input: { id }, refetchInterval: POLL_MS.idle })),
  );
  const [wantsToWriteOn, setWantsToWriteOn] = useState<string | null>(null);
  useShortcut({ keys: "m", label: "Write a comment", group: "Review" }, () => {
    setView({ tab: "comments" });
    setWantsToWriteOn(id);
  });
  useShortcut({ keys: "p", label: "Open the fairness tab", group: "Review" }, () => setView({ tab: "fairness" }));
  function focusIfWanted(field: HTMLTextAreaElement | null): void {
    if (!field || wantsToWriteOn !== id) return;
    field.focus();
    setWantsToWriteOn(null);
  }

  const about = (
    <>
      <Status state={instance.state} />
      <CopyableId id={instance.instance_id} />
      <Tag>{SOURCE_KINDS[instance.source_kind]}</Tag>
      {instance.component && <Tag>{instance.component}</Tag>}
    </>
  );
  return (
    <EvidenceTabs
      subject={id}
      title={instance.title}
      about={about}
      tabs={(Object.keys(TABS) as Tab[]).map((tab) => [
        tab,
        TABS[tab],
        tab === "comments" ? conversation.data?.comments.length : 0,
      ])}
      open={open}
      onOpen={(tab) => setView({ tab })}
    >
      <LineComments id={id} version={instance.version} comments={conversation.data?.comments}>
        {open === "comments" ? (
          <Loaded query={conversation}>
            {(all) => <CommentsTab instance={instance} fieldRef={focusIfWanted} {...all} />}
          </Loaded>
        ) : (
          <Evidence instance={instance} tab={open} />
        )}
      </LineComments>
    </EvidenceTabs>
  );
});

/** Its panes stay mounted from one instance to the next, which is faster, so what has state is keyed or resets itself. */
function InstanceReview({ id, verdicts }: { id: string; verdicts: Verdicts }): ReactNode {
  const [verification] = useQueryState("verification", parseAsInteger);
  const query = useQuery(
    afterPaint(
      api.instances.get.queryOptions({
        input: { id, ...(verification && { verification }) },
        refetchInterval: ({ state }) => pollWhile(isActive(state.data?.job?.state)),
      }),
    ),
  );
  return (
    <Loaded query={query}>
      {(instance) => (
        <div className="min-h-0 lg:grid lg:grid-cols-[minmax(0,1fr)_16rem] xl:grid-cols-[minmax(0,1fr)_18rem]">
          <EvidencePane instance={instance} />
          <DecisionPane instance={instance} verdicts={verdicts} />
        </div>
      )}
    </Loaded>
  );
}

const FRESH_MS = 5000;

function prefetchTab(queryClient: QueryClient, instance: InstanceView, chosen: Tab | null): void {
  const { content, verification } = instance;
  const tab = chosen ?? firstTabOf(instance);
  if (tab === "issue") parseMarkdown(content.statement);
  if (tab === "patch") void queryClient.prefetchQuery(blobQuery(content.gold_patch_blob));
  if (tab === "test") void queryClient.prefetchQuery(blobQuery(content.test_patch_blob));
  if (tab === "build" && verification) void queryClient.prefetchQuery(openingQuery(verification.build.log_blob));
  if (tab !== "runs") return;
  for (const [first] of Object.values(verification?.runs ?? {})) {
    if (first) void queryClient.prefetchQuery(openingQuery(first.log_blob));
  }
}

/** Fetches what an instance's page shows on a tab, so that it is there when its key is pressed. */
async function prefetchInstance(queryClient: QueryClient, id: string, tab: Tab | null): Promise<void> {
  const options = { input: { id }, staleTime: FRESH_MS };
  const instanceQuery = api.instances.get.queryOptions(options);
  void queryClient.prefetchQuery(api.reviews.comments.queryOptions(options));
  void queryClient.prefetchQuery({ ...checklistQuery(id), staleTime: FRESH_MS });
  await queryClient.prefetchQuery(instanceQuery);
  const instance = queryClient.getQueryData(instanceQuery.queryKey);
  if (instance) prefetchTab(queryClient, instance, tab);
}

/** Opens the first instance that needs a decision, or says why there is none. */
function ReviewStart({ queue }: { queue: Queue }): ReactNode {
  const { query, ordered, isSettled, leaving, nextId, urlOf } = queue;
  const { view, setView } = useView();
  const activeJobs = useStatus().data?.active_jobs ?? 0;
  const first = view.show === "all" || leaving.length > 0 ? nextId : ordered[0]?.instance_id;
  const target = isSettled && first && urlOf(first);
  useEffect(() => {
    if (target) window.history.replaceState(null, "", target);
  }, [target]);

  if (query.isError) return null;
  if (!query.data || !isSettled || target || leaving.length > 0) return <Skeleton />;
  const { instances, approved, under_review: withOthers } = query.data.unfiltered;
  return (
    <div className="self-center">
      <h1 className="sr-only">Review</h1>
      {instances > 0 && ordered.length === 0 ? (
        <Empty
          icon={SearchX}
          title="Nothing matches"
          action={<Button onClick={() => setView({ show: "all", q: "" })}>Clear the filters</Button>}
        >
          No instance passes this search and filter.
        </Empty>
      ) : withOthers > 0 ? (
        <Empty icon={CheckCheck} title="Nothing is waiting for you">
          {plural(withOthers, "instance is", "instances are")} skipped or with other curators. Any that needs you opens
          here.
        </Empty>
      ) : approved > 0 ? (
        <Empty
          icon={CheckCheck}
          title="Nothing is waiting for review"
          next={{ href: "/releases", label: "Go to releases" }}
        >
          {plural(approved, "instance is", "instances are")} approved. A release makes them available to researchers.
        </Empty>
      ) : activeJobs > 0 ? (
        <Empty
          icon={Hourglass}
          title="Verification is under way"
          action={<ButtonLink href="/">Watch the progress</ButtonLink>}
        >
          The first bug opens here as soon as it is verified.
        </Empty>
      ) : (
        <Empty icon={Inbox} title="Nothing to review yet" next={{ href: "/add", label: "Add a bug" }}>
          A bug appears here once a test has failed before its fix and passed after it.
        </Empty>
      )}
    </div>
  );
}

function Workbench(): ReactNode {
  const queryClient = useQueryClient();
  const queue = useQueue();
  const { ordered, openId, nextId } = queue;
  const { view } = useView();
  const verdicts = useVerdicts(queue);
  const { last } = verdicts;
  useShortcut(
    { keys: ["u", "mod+z"], label: "Undo your last decision or skip", group: "Review", enabled: last !== undefined },
    () => last && verdicts.takeBack(last),
  );

  const position = ordered.findIndex(({ instance_id }) => instance_id === openId);
  const above = ordered[position - 1]?.instance_id;
  const below = ordered[position + 1]?.instance_id;
  useEffect(() => {
    const timer = setTimeout(() => {
      for (const id of new Set([nextId, below, above])) if (id) void prefetchInstance(queryClient, id, view.tab);
    }, PAINT_MS);
    return () => clearTimeout(timer);
  }, [queryClient, nextId, below, above, view.tab]);

  return (
    <div className="lg:grid lg:h-[calc(100dvh-3rem)] lg:grid-cols-[15rem_minmax(0,1fr)] 2xl:grid-cols-[18rem_minmax(0,1fr)] xl:grid-cols-[16.5rem_minmax(0,1fr)]">
      <QueuePane queue={queue} />
      {openId ? <InstanceReview id={openId} verdicts={verdicts} /> : <ReviewStart queue={queue} />}
    </div>
  );
}

/** The queue, and beside it the open instance's evidence and decision. */
export function ReviewFrame(): ReactNode {
  return (
    <ViewProvider>
      <Workbench />
    </ViewProvider>
  );
}
