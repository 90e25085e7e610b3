"use client";

import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { parseAsInteger, parseAsStringLiteral, useQueryState, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, blobUrl, pinnedInstanceUrl } from "@/components/api";
import { Solvers } from "@/components/grade/bench/solvers";
import { useMay } from "@/components/platform/accounts/me";
import { ErrataNotices } from "@/components/release/health/errata";
import { InstanceHealth } from "@/components/release/health/instance-health";
import { describeRun, GROUPS, TestList } from "@/components/review/workbench/before-and-after";
import { Facts, OutsideLink } from "@/components/ui/bits";
import { ButtonLink, DownloadLink } from "@/components/ui/button";
import { Segmented } from "@/components/ui/form";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import { PatchViewer } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import { Markdown } from "@/components/viewers/markdown";
import { RunPicker } from "@/components/viewers/run-picker";
import { plural } from "@/server/engine/base";
import { describeLeftOut } from "@/server/engine/task";
import type { ReleasedInstanceView } from "@/server/release";
import { INSTANCE_CHOICE, instanceInput } from "./instance-choice";
import { NotVerifiedHere, SealedTag, Withheld } from "./notices";

type Props = { instance: ReleasedInstanceView };

function Statement({ instance }: Props): ReactNode {
  const { problem_statement, issue_url, repo, base_commit, licence, releases, split, version } = instance;
  return (
    <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_20rem]">
      <Card title="What a solver reads" body="p-4">
        <Markdown>{problem_statement}</Markdown>
      </Card>
      <Card title="About" body="p-4">
        <Facts
          facts={{
            Repository: repo,
            Issue: instance.withheld ? (
              <SealedTag />
            ) : (
              issue_url && /^https?:\/\//.test(issue_url) && <OutsideLink href={issue_url}>The report</OutsideLink>
            ),
            Base: <code className="text-xs">{base_commit.slice(0, 12)}</code>,
            Licence: licence ?? "Unknown",
            Released: `${releases.join(", ")}, in the ${split} split`,
            Version: <code className="text-xs">{version.slice(0, 12)}</code>,
          }}
        />
      </Card>
    </div>
  );
}

function Tests({ instance }: Props): ReactNode {
  if (!instance.test_patch_blob) {
    return (
      <Withheld title="The tests are sealed">
        Your patch is graded by tests that fail before the real fix and pass after it. Only curators see their code and
        their names.
      </Withheld>
    );
  }
  const lists = [
    [GROUPS.fail_to_pass, instance.FAIL_TO_PASS],
    [GROUPS.pass_to_pass, instance.PASS_TO_PASS],
  ] as const;
  return (
    <>
      {lists.map(([[title, meaning], ids]) => (
        <Card key={title} title={title} note={ids.length > 0 ? `${plural(ids.length, "test")}: ${meaning}.` : "None."}>
          <TestList ids={ids} className="text-sm" />
        </Card>
      ))}
      {instance.files_left_out_for_time > 0 && (
        <Notice tone="muted">{describeLeftOut(instance.files_left_out_for_time)}</Notice>
      )}
      <PatchViewer blob={instance.test_patch_blob} fileName="tests.patch">
        The tests' own patch, applied after yours.
      </PatchViewer>
    </>
  );
}

function Runs({ instance: { runs, failure, withheld } }: Props): ReactNode {
  const [chosen, choose] = useQueryState("run", parseAsInteger.withDefault(1));
  if (withheld) {
    return (
      <Withheld title="The runs are sealed">
        The bug was verified by running its tests before and after the fix. The logs name those tests, so only curators
        see them.
      </Withheld>
    );
  }
  if (runs.before.length === 0) return <NotVerifiedHere />;
  const round = runs.before[chosen - 1] ? chosen : 1;
  return (
    <>
      <RunPicker runs={runs.before.length} chosen={round} onChange={choose} />
      <div className="grid gap-3 lg:grid-cols-2">
        {(["before", "after"] as const).map((side) => {
          const run = runs[side][round - 1];
          return (
            run && (
              <StoredLog
                key={side}
                blob={run.log_blob}
                title={side === "before" ? "Before the fix" : "After the fix"}
                fileName={`${side}-${round}.log`}
                detail={describeRun(run)}
                mark={(side === "before" && failure) || undefined}
                className="h-[65vh]"
              />
            )
          );
        })}
      </div>
    </>
  );
}

function Fix({ instance }: Props): ReactNode {
  if (!instance.gold_patch_blob) {
    return (
      <Withheld title="The fix is sealed">
        Only curators see the real fix. It is graded with each release, as the gold control on the leaderboard.
      </Withheld>
    );
  }
  return (
    <PatchViewer blob={instance.gold_patch_blob} fileName="gold.patch">
      The real fix. Keep it from any system that you test.
    </PatchViewer>
  );
}

const TABS = { statement: "Statement", tests: "Tests", runs: "Runs", fix: "Fix" };
const PANELS = { statement: Statement, tests: Tests, runs: Runs, fix: Fix };
const TAB = parseAsStringLiteral(Object.keys(TABS) as (keyof typeof TABS)[]).withDefault("statement");

function Instance({ instance }: Props): ReactNode {
  const [tab, setTab] = useQueryState("tab", TAB);
  const isCurator = useMay("curator");
  const { instance_id, title, releases, workspace_blob, sealed, withheld } = instance;
  const Panel = PANELS[tab];
  return (
    <>
      <PageHeader
        title={title}
        back={{ href: `/releases/${releases.at(-1)}`, label: `Release ${releases.at(-1)}` }}
        actions={
          <>
            {isCurator && <ButtonLink href={pinnedInstanceUrl(instance)}>Open in review</ButtonLink>}
            {workspace_blob && (
              <DownloadLink href={blobUrl(workspace_blob, "workspace.tar.gz")}>Workspace</DownloadLink>
            )}
            {withheld ? (
              <ButtonLink href={`/submit?release=${releases.at(-1)}`}>Submit predictions</ButtonLink>
            ) : (
              <ButtonLink href={`/submit?instance=${instance_id}`}>Try a patch</ButtonLink>
            )}
          </>
        }
      >
        <span className="font-mono text-xs">{instance_id}</span> {sealed && <SealedTag />}
      </PageHeader>
      {sealed && isCurator && (
        <Notice tone="muted" icon={Lock} title="You see more than the public does">
          Its tests, runs, fix and the link to its issue are for curators only. The public knows it as{" "}
          <span className="font-mono text-xs">{instance.public_id}</span>.
        </Notice>
      )}
      <ErrataNotices instance={instance_id} />
      <div>
        <Segmented label="Show" value={tab} options={TABS} onChange={(chosen) => setTab(chosen)} />
      </div>
      <Panel instance={instance} />
      <Solvers id={instance_id} release={instance.release} split={instance.split} />
      <InstanceHealth id={instance_id} release={releases.at(-1)} />
    </>
  );
}

/** What anyone may see of an instance: one released version, and the runs that verified it. */
export function InstancePage({ id }: { id: string }): ReactNode {
  const [pinned] = useQueryStates(INSTANCE_CHOICE);
  const query = useQuery(api.releases.instance.queryOptions({ input: instanceInput(id, pinned) }));
  return <LoadedPage query={query}>{(instance) => <Instance instance={instance} />}</LoadedPage>;
}
