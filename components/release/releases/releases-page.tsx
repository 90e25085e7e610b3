"use client";

import { useQuery } from "@tanstack/react-query";
import { Package } from "lucide-react";
import type { ReactNode } from "react";
import { api, releaseUrl } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { FileImages } from "@/components/release/images/images";
import { Disclosure, Tag, TextLink, When } from "@/components/ui/bits";
import { ButtonLink, DownloadLink } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { DraftView } from "@/server/release";
import { countChanges, dayName } from "@/server/release/rules";
import { LACKS } from "@/server/review/rules";
import { Difference, Group, Members } from "./members";
import { SealedTag } from "./notices";
import { type Following, Publication, PublishForm, usePublication } from "./publish-form";

function LeftOut({ draft: { left_out, dropped } }: { draft: DraftView }): ReactNode {
  const listed = new Set(dropped);
  const rows = left_out
    .filter(({ instance_id }) => !listed.has(instance_id))
    .map(({ instance_id, reason }) => (
      <li key={instance_id} className="px-4 py-2.5 text-sm wrap-anywhere">
        <TextLink href={`/review/${instance_id}`} className="font-mono text-xs">
          {instance_id}
        </TextLink>
        <p>{reason}</p>
      </li>
    ));
  return <Group title="Approved, but left out" rows={rows} />;
}

function Unready({ draft: { unready } }: { draft: DraftView }): ReactNode {
  const rows = unready.map(({ instance_id, lacks }) => (
    <li key={instance_id} className="flex flex-wrap justify-between gap-x-4 px-4 py-2.5 text-sm wrap-anywhere">
      <TextLink href={`/review/${instance_id}?tab=fairness`} className="font-mono text-xs">
        {instance_id}
      </TextLink>
      <span className="text-muted">{lacks.map((lack) => LACKS[lack]).join(" · ")}</span>
    </li>
  ));
  return <Group title="In the draft, but not shown to be fair" rows={rows} />;
}

function Draft({ draft, publication, follow }: Following & { draft: DraftView }): ReactNode {
  const { difference, members, same_as, due_on } = draft;
  // With nothing new, a release is still the way to lift a seal.
  if (!difference || (same_as && draft.sealing.unseals.if_open.length === 0)) {
    return (
      <>
        <Notice tone="muted" title="Nothing to publish" action={<ButtonLink href="/review">Go to review</ButtonLink>}>
          {draft.obstacle ?? `${same_as} holds all that can be released. New approvals gather here for the next one.`}
        </Notice>
        {draft.left_out.length > 0 && (
          <div className="overflow-hidden rounded-lg border bg-panel">
            <LeftOut draft={draft} />
          </div>
        )}
      </>
    );
  }

  const inTest = members.filter((member) => member.split === "test").length;
  const makeUp = `${plural(members.length, "approved instance")}: ${members.length - inTest} train and ${inTest} test`;
  const news = difference.since ? `Since ${difference.since}: ${countChanges(difference)}.` : "The first release.";
  return (
    <Card
      title={`Draft ${draft.suggested_name}`}
      note={`${makeUp}. ${news}`}
      actions={due_on && <Tag>{`Due ${draft.is_due ? "since" : "on"} ${dayName(due_on)}`}</Tag>}
    >
      {publication && <Publication publication={publication} />}
      {draft.obstacle ? (
        <div className="border-b p-3">
          <Notice
            tone="warn"
            title="The next release can't be published yet"
            action={<ButtonLink href="/review">Go to review</ButtonLink>}
          >
            {draft.obstacle}
          </Notice>
        </div>
      ) : (
        <PublishForm
          draft={draft}
          makeUp={makeUp}
          hidden={publication !== undefined && publication.state !== "stopped"}
          onStarted={follow}
        />
      )}
      <Difference difference={difference} />
      <Unready draft={draft} />
      <LeftOut draft={draft} />
      {difference.unchanged > 0 && (
        <Disclosure
          summary={`Everything in this draft · ${members.length}`}
          summaryClass="cursor-pointer px-4 py-2.5 text-sm text-muted -outline-offset-2 hover:text-ink"
        >
          <Members members={members} />
        </Disclosure>
      )}
    </Card>
  );
}

export function ReleasesPage(): ReactNode {
  const releases = useQuery(api.releases.list.queryOptions());
  const isCurator = useMay("curator");
  const draft = useQuery(api.releases.draft.queryOptions({ gcTime: 0, enabled: isCurator }));
  const following = usePublication(draft.data?.publication_id);
  const none = (
    <Empty icon={Package} title="No release yet">
      {isCurator
        ? "Publish the approved instances, and researchers can download them here."
        : "The curators have yet to publish one."}
    </Empty>
  );
  return (
    <PageFrame>
      <PageHeader title="Releases">
        A release freezes the approved instances under a name and a checksum. It never changes.
      </PageHeader>
      {isCurator && (
        <Loaded query={draft}>{(next) => <Draft key={next.suggested_name} draft={next} {...following} />}</Loaded>
      )}
      <Card title="Published">
        <Loaded query={releases} empty={none}>
          {(all) => (
            <DataTable rows={all}>
              {(column) => [
                column("Release", "", ({ name, has_sealed }) => (
                  <>
                    <TextLink href={`/releases/${name}`} className="font-semibold">
                      {name}
                    </TextLink>{" "}
                    {has_sealed && <SealedTag />}
                  </>
                )),
                column("Instances", "", ({ instances, splits }) => (
                  <>
                    {instances}{" "}
                    <span className="whitespace-nowrap text-muted">
                      ({splits.train.instances} train, {splits.test.instances} test)
                    </span>
                  </>
                )),
                column("SHA-256", "font-mono text-xs text-muted max-sm:hidden", ({ sha256 }) => (
                  <span title={sha256}>{sha256.slice(0, 16)}…</span>
                )),
                column("Published", "text-muted max-sm:hidden", ({ created_at }) => <When at={created_at} />),
                column("", "text-right", ({ name }) => (
                  <DownloadLink small href={releaseUrl(name, "export")} aria-label={`Download ${name} as JSONL`}>
                    JSONL
                  </DownloadLink>
                )),
              ]}
            </DataTable>
          )}
        </Loaded>
      </Card>
      {isCurator && <FileImages />}
    </PageFrame>
  );
}
