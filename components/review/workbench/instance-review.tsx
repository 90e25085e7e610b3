import { useQuery } from "@tanstack/react-query";
import { parseAsInteger, useQueryState } from "nuqs";
import { memo, type ReactNode, useState } from "react";
import { api, POLL_MS, pollWhile } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { CommentsTab, LineComments } from "@/components/review/comments/comments";
import { CopyableId, Tag } from "@/components/ui/bits";
import { Loaded } from "@/components/ui/notice";
import { EvidenceTabs } from "@/components/ui/panes";
import { Status } from "@/components/ui/status";
import { isActive } from "@/server/platform/rules";
import type { InstanceView } from "@/server/review";
import { afterPaint } from "./after-paint";
import { DecisionPane } from "./decision-pane";
import { Evidence } from "./evidence";
import type { Verdicts } from "./use-verdicts";
import { firstTabOf, TABS, type Tab, useView } from "./use-view";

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
export function InstanceReview({ id, verdicts }: { id: string; verdicts: Verdicts }): ReactNode {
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
