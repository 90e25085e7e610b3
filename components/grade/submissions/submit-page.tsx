"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Bug, Package } from "lucide-react";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { OptInNotice } from "@/components/main/system/system-page";
import { useMay } from "@/components/platform/accounts/me";
import { Button, ButtonLink } from "@/components/ui/button";
import { LoadFile } from "@/components/ui/field";
import { ChoiceField, Form, SearchBox, TextArea } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card, Empty, List, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { LIMITS } from "@/server/engine/base";
import type { TryChoicesView } from "@/server/grade";
import { isActive } from "@/server/platform/rules";
import { scopeOf } from "./submission-page";
import { FreshRun, UploadForm } from "./upload-form";

function TryForm({ first }: { first: TryChoicesView }): ReactNode {
  const [chosen, choose] = useQueryState("instance");
  const [patch, setPatch] = useState("");
  const [reuse, setReuse] = useState(true);
  const [q, setSearch] = useState("");
  const areMany = first.total > first.instances.length;
  const found = useQuery(
    api.predictions.choices.queryOptions({
      input: { q, chosen: chosen ?? undefined },
      enabled: areMany,
      placeholderData: keepPreviousData,
    }),
  );
  const { instances } = areMany ? (found.data ?? { instances: [] }) : first;
  const instance = instances.find((each) => each.instance_id === chosen) ?? instances[0];
  const id = instance?.instance_id ?? "";
  const grade = useFormAction(api.predictions.try, { opens: ({ prediction_id }) => `/predictions/${prediction_id}` });

  return (
    <Form className="flex flex-1 flex-col gap-4 p-4" onSend={() => grade.mutate({ id, patch, reuse })}>
      {areMany && (
        <SearchBox
          label="Search the instances"
          placeholder={`Search ${first.total} instances by id or title`}
          maxLength={300}
          value={q}
          onValue={(text) => {
            setSearch(text);
            void choose(null);
          }}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <ChoiceField
        label="Instance"
        hint={instance?.title ?? (found.data && "No instance matches.")}
        value={id}
        options={instances.map(({ instance_id }) => instance_id)}
        onChange={choose}
      />
      <TextArea
        label="Patch"
        hint="What git diff prints in the instance's workspace. Pasting drops CRs, so load a patch to a CRLF file from disk."
        action={<LoadFile what="patch" limit={LIMITS.patchBytes} onLoad={setPatch} />}
        rows={8}
        wrap="off"
        spellCheck={false}
        placeholder="diff --git a/… b/…"
        value={patch}
        onValue={setPatch}
      />
      <FreshRun reuse={reuse} onChange={setReuse} />
      <FormError error={grade.error} />
      <Button type="submit" disabled={!instance} busy={grade.isPending || grade.isSuccess} className="mt-auto self-end">
        Grade the patch
      </Button>
    </Form>
  );
}

function Recent({
  title,
  rows,
}: {
  title: string;
  rows?: { href: string; name: string; detail?: string; result: ReactNode }[];
}): ReactNode {
  if (!rows?.length) return <div className="max-md:hidden" />;
  return (
    <Card title={title} className="self-start">
      <List of={rows}>
        {({ href, name, detail, result }) => (
          <li key={href}>
            <Link
              href={href}
              className="flex items-center justify-between gap-4 px-4 py-2.5 text-sm -outline-offset-2 hover:bg-sunken"
            >
              <span className="min-w-0 truncate">
                <span className="font-medium">{name}</span> <span className="text-muted">{detail}</span>
              </span>
              <span className="shrink-0 tabular-nums">{result}</span>
            </Link>
          </li>
        )}
      </List>
    </Card>
  );
}

export function SubmitPage(): ReactNode {
  const releases = useQuery(api.releases.list.queryOptions());
  const isCurator = useMay("curator");
  const instances = useQuery(api.predictions.choices.queryOptions({ input: {} }));
  const submissions = usePolled(api.submissions.summaries.queryOptions({ input: {} }), (all) =>
    all.some((each) => each.state === "grading"),
  );
  const tries = usePolled(api.predictions.tries.queryOptions(), (all) => all.some((each) => isActive(each.state)));
  const noRelease = (
    <Empty
      icon={Package}
      title="There is no release to grade against"
      action={isCurator && <ButtonLink href="/releases">Go to releases</ButtonLink>}
    >
      {isCurator ? "Approve some instances and publish them first." : "The curators have yet to publish one."}
    </Empty>
  );

  return (
    <PageFrame>
      <PageHeader title="Submit" actions={isCurator && <ButtonLink href="/agents">Run an agent here</ButtonLink>}>
        A patch resolves an instance when it applies, the failing tests pass, and the passing ones still do.
      </PageHeader>
      <OptInNotice />
      <div className="grid gap-5 md:grid-cols-2">
        <Card
          title="Upload predictions"
          note="Graded on a release, for the leaderboard. Its patches and logs are public, unless you keep it private."
          className="flex flex-col"
        >
          <Loaded query={releases} empty={noRelease}>
            {(all) => <UploadForm releases={all} />}
          </Loaded>
        </Card>
        <Card
          title="Try a single patch"
          note={`Graded on any ${isCurator ? "verified instance" : "released instance that is not sealed"}, and kept off the leaderboard.`}
          className="flex flex-col self-start"
        >
          <Loaded query={instances}>
            {(choices) =>
              choices.total > 0 ? (
                <TryForm first={choices} />
              ) : (
                <Empty
                  icon={Bug}
                  title={isCurator ? "No instance is verified yet" : "No open instance is released yet"}
                  action={isCurator && <ButtonLink href="/">Go to the overview</ButtonLink>}
                >
                  A patch is graded by the tests that verification finds.
                </Empty>
              )
            }
          </Loaded>
        </Card>
        <Recent
          title="Recent submissions"
          rows={submissions.data?.map((each) => ({
            href: `/submissions/${each.id}`,
            name: each.name,
            detail: `on ${scopeOf(each)}`,
            result:
              each.state === "graded" ? `${each.resolved} of ${each.total} resolved` : <Status state={each.state} />,
          }))}
        />
        <Recent
          title="Recent patches"
          rows={tries.data?.map((each) => ({
            href: `/predictions/${each.prediction_id}`,
            name: each.instance_id,
            result: <Status state={each.state} />,
          }))}
        />
      </div>
    </PageFrame>
  );
}
