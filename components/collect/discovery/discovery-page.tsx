"use client";

import { FolderUp, Play } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, useFormAction, usePolled } from "@/components/api";
import { WorkerNotice } from "@/components/main/system/system-page";
import { JobAction, Pauses } from "@/components/platform/jobs/job-page";
import { TextLink, When } from "@/components/ui/bits";
import { ActionButton, Button, ButtonLink } from "@/components/ui/button";
import { Form, Input, TextArea, TextField, Tick } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card, List, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { DiscoveryView } from "@/server/collect";
import type { DiscoveryRules } from "@/server/collect/rules";
import { plural } from "@/server/engine/base";
import { Mines } from "./mines";
import { Repositories } from "./repositories";
import { Sources } from "./sources";

function PasteIssue(): ReactNode {
  const [url, setUrl] = useState("");
  const add = useFormAction(api.discovery.addIssue, { opens: ({ id }) => `/triage?id=${id}` });
  return (
    <Form className="space-y-2" onSend={() => add.mutate({ url })}>
      <div className="flex gap-2">
        <Input
          required
          label="Address of an issue or pull request"
          placeholder="Its address on GitHub"
          value={url}
          onValue={setUrl}
        />
        <Button type="submit" busy={add.isPending}>
          Open
        </Button>
      </div>
      <FormError error={add.error} />
    </Form>
  );
}

const SWITCHES = {
  needs_tests: "Must have tests",
  allow_forks: "Allow forks",
  allow_archived: "Allow archived",
} as const;

function rulesIn(form: FormData): DiscoveryRules {
  return {
    min_stars: Number(form.get("min_stars")),
    needs_tests: form.has("needs_tests"),
    allow_forks: form.has("allow_forks"),
    allow_archived: form.has("allow_archived"),
    issues_since: String(form.get("issues_since")) || null,
    archive_keywords: String(form.get("archive_keywords"))
      .split(/[,;]/)
      .flatMap((word) => word.trim() || []),
    every_hours: Number(form.get("every_hours")),
  };
}

function Rules({ rules }: { rules: DiscoveryRules }): ReactNode {
  const save = useFormAction(api.discovery.changeRules, { onSuccess: () => toast("Saved the rules") });
  return (
    <Card title="Rules and schedule" note="What passes goes to the judge, which keeps agent projects.">
      <Form className="space-y-3 p-4" onSend={(_field, form) => save.mutate(rulesIn(new FormData(form)))}>
        <TextField label="Minimum stars" name="min_stars" type="number" min={0} defaultValue={rules.min_stars} />
        <div className="space-y-1.5">
          {Object.entries(SWITCHES).map(([name, label]) => (
            <Tick key={name} name={name} defaultChecked={rules[name as keyof typeof SWITCHES]}>
              {label}
            </Tick>
          ))}
        </div>
        <TextField
          label="Issues changed since"
          optional
          name="issues_since"
          type="date"
          defaultValue={rules.issues_since ?? ""}
        />
        <TextArea
          label="GH Archive keywords"
          optional
          hint="An event counts only if it holds one. With none, all do."
          name="archive_keywords"
          rows={2}
          defaultValue={rules.archive_keywords.join(", ")}
          look="block"
        />
        <TextField
          label="Hours between runs"
          hint="0 runs it only when you ask."
          name="every_hours"
          type="number"
          min={0}
          max={720}
          defaultValue={rules.every_hours}
        />
        <FormError error={save.error} />
        <Button type="submit" busy={save.isPending}>
          Save
        </Button>
      </Form>
    </Card>
  );
}

function Standing({ discovery }: { discovery: DiscoveryView }): ReactNode {
  const { active_jobs, started_at, next_run_at, candidates, incomplete, has_token } = discovery;
  return (
    <section
      aria-label="How discovery stands"
      className="flex flex-wrap items-center gap-x-6 gap-y-1 rounded-lg border bg-panel px-4 py-3 text-sm"
    >
      {active_jobs > 0 ? (
        <Link href="/jobs" className="flex gap-2 hover:underline">
          <Status state="running" /> {plural(active_jobs, "step")} to go
        </Link>
      ) : (
        <span>
          {started_at ? (
            <>
              Last run <When at={started_at} />
            </>
          ) : (
            "It has not run yet"
          )}
        </span>
      )}
      {next_run_at && (
        <span className="text-muted">
          Next run <When at={next_run_at} />
        </span>
      )}
      {incomplete > 0 && <span className="text-muted">{plural(incomplete, "candidate")} to complete from GitHub</span>}
      {!has_token && (
        <Link href="/settings" className="text-warn hover:underline">
          No GitHub token: 60 requests an hour
        </Link>
      )}
      <TextLink href="/triage?origin=discovered&show=all" className="ml-auto font-medium">
        {plural(candidates, "candidate")} found
      </TextLink>
    </section>
  );
}

function Failures({ failed }: Pick<DiscoveryView, "failed">): ReactNode {
  if (failed.length === 0) return null;
  return (
    <Card title="Could not run" note="The next run tries these again.">
      <List of={failed} className="max-h-64 overflow-y-auto text-sm">
        {(job) => (
          <li key={job.id} className="flex items-start justify-between gap-4 px-4 py-2">
            <div className="min-w-0 wrap-anywhere">
              <Link href={`/jobs/${job.id}`} className="font-medium hover:underline">
                {job.label}: {job.title}
              </Link>
              <p className="text-muted">{job.error}</p>
            </div>
            <JobAction job={job} />
          </li>
        )}
      </List>
    </Card>
  );
}

export function DiscoveryPage(): ReactNode {
  const query = usePolled(api.discovery.get.queryOptions(), ({ active_jobs }) => active_jobs > 0);
  return (
    <PageFrame>
      <PageHeader
        title="Discover"
        actions={
          <>
            <ButtonLink href="/import" icon={FolderUp}>
              Import
            </ButtonLink>
            <ActionButton action={api.discovery.start} input={undefined} icon={Play}>
              Run now
            </ActionButton>
          </>
        }
      >
        Mine a repository's history for its fixes, or search GitHub for agent projects and their fixed issues.
      </PageHeader>
      <WorkerNotice />
      <Loaded query={query}>
        {(discovery) => (
          <>
            <Mines />
            <Standing discovery={discovery} />
            <Pauses pauses={discovery.paused} />
            <Failures failed={discovery.failed} />
            <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_19rem]">
              <div className="min-w-0 space-y-5">
                <Sources sources={discovery.sources} />
                <Repositories discovery={discovery} />
              </div>
              <div className="min-w-0 space-y-5">
                <Card title="One issue" note="Paste an issue or a pull request to make a candidate of it." body="p-4">
                  <PasteIssue />
                </Card>
                <Rules rules={discovery.rules} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}
