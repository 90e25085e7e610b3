"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowRight, FolderUp, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useDropzone } from "react-dropzone";
import { api, client, POLL_MS } from "@/components/api";
import { TextLink } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { FormError, Notice } from "@/components/ui/notice";
import { Card, List, PageFrame, PageHeader, Rejections } from "@/components/ui/page";
import type { ImportView } from "@/server/collect";
import { LIMITS, megabytes, plural } from "@/server/engine/base";
import { isOpen } from "@/server/platform/rules";

function ImportedRelease({ name, instances, job_id }: ImportView["releases"][number]): ReactNode {
  const { data: job } = useQuery(
    api.jobs.get.queryOptions({
      input: { id: job_id ?? 0 },
      enabled: job_id !== null,
      refetchInterval: ({ state }) => isOpen(state.data?.state) && POLL_MS.busy,
    }),
  );
  const open = (
    <ButtonLink tone="primary" href={`/releases/${name}`}>
      Open the release
    </ButtonLink>
  );
  const seeJob = <ButtonLink href={`/jobs/${job_id}`}>See the job</ButtonLink>;

  if (job_id === null) {
    return (
      <Notice tone="good" title={`Release ${name} was here already`} action={open}>
        Nothing changed.
      </Notice>
    );
  }
  if (!job || isOpen(job.state)) {
    return (
      <Notice tone="accent" title={`Importing release ${name}…`} action={seeJob}>
        {job?.step ?? "It appears once its code has been fetched."}
      </Notice>
    );
  }
  return job.state === "done" ? (
    <Notice tone="good" title={`Imported release ${name}, with ${plural(instances, "instance")}`} action={open}>
      It was verified and reviewed elsewhere. Its controls show whether it holds here.
    </Notice>
  ) : (
    <Notice tone="bad" title={`Release ${name} was not added`} action={seeJob}>
      {job.error}
    </Notice>
  );
}

const MOST_LISTED = 200;

const FORMATS = {
  Bugsmith: "A whole release from another installation, as JSONL, Parquet or the dataset's folder",
  "AgentBug-Smith": "Issues, crawls and issue lists, as JSON",
  "Live-Harness-Bench": "Instance folders, or a zip or tar archive of them",
  "AgentIssue-Bench": "Its benchmark folders",
  "SWE-bench": "Rows as JSON, JSONL or Parquet, also SWE-bench-Live's and SWE-Factory's",
};

async function upload(files: readonly (File & { path?: string })[]): Promise<ImportView> {
  if (files.reduce((sum, file) => sum + file.size, 0) > LIMITS.importUploadBytes) {
    throw new Error(
      `That is over the limit of ${megabytes(LIMITS.importUploadBytes)} for one upload. Use \`bugsmith import\`.`,
    );
  }
  const paths = files.map((file) => (file.path ?? file.name).replace(/^\.?\//, ""));
  return client.imports.upload({ files: [...files], paths });
}

function Result({ result }: { result: ImportView }): ReactNode {
  const { imported, unchanged, rejected, new_candidates, no_source, releases } = result;
  const wentIn = imported + unchanged > 0;
  const hasCandidates = imported + unchanged > releases.reduce((sum, { instances }) => sum + instances, 0);
  return (
    <>
      {releases.map((release) => (
        <ImportedRelease key={release.name} {...release} />
      ))}
      {(hasCandidates || releases.length === 0) && (
        <Notice
          tone={rejected.length === 0 ? "good" : wentIn ? "warn" : "bad"}
          title={`${imported} imported, ${unchanged} unchanged, ${rejected.length} rejected`}
          action={
            wentIn && (
              <ButtonLink tone="primary" href="/triage?origin=imported">
                Triage them
                <ArrowRight className="size-3.5" />
              </ButtonLink>
            )
          }
        >
          {imported > 0 && `${plural(new_candidates, "new candidate")}. None is verified until it has run here.`}
          {imported === 0 && unchanged > 0 && "They were here already, so nothing changed."}
        </Notice>
      )}
      <Rejections title="Rejected" rejected={rejected} />
      {no_source.length > 0 && (
        <Card
          title="Changes no source"
          note="These went in, but each patch touches only tests, docs or CI, so it can't be the fix."
        >
          <List of={[...no_source.slice(0, MOST_LISTED).entries()]} className="text-sm">
            {([position, { where, candidate_id }]) => (
              <li key={position} className="flex flex-wrap justify-between gap-x-4 px-4 py-2 wrap-anywhere">
                <TextLink href={`/triage?show=all&id=${candidate_id}&tab=patch`}>{candidate_id}</TextLink>
                <span className="font-mono text-xs text-muted">{where}</span>
              </li>
            )}
          </List>
        </Card>
      )}
    </>
  );
}

export function ImportPage(): ReactNode {
  const sending = useMutation({ mutationFn: upload, meta: { showsItsError: true } });
  const { getRootProps, getInputProps, isDragActive, open } = useDropzone({
    onDrop: (files) => files.length > 0 && sending.mutate(files),
    disabled: sending.isPending,
    noClick: true,
    noKeyboard: true,
  });
  return (
    <PageFrame narrow>
      <PageHeader title="Import" back={{ href: "/discover", label: "Discover" }}>
        Bring in issues and instances that others have collected. Keys are redacted, and nothing in them is run. A
        release is kept as it is, and its controls are graded in the sandbox.
      </PageHeader>
      <section
        {...getRootProps({ role: undefined, "aria-label": "Drop files here" })}
        className={clsx(
          "flex flex-col items-center gap-3 rounded-lg border-2 border-dashed px-6 py-12 text-center",
          isDragActive ? "border-accent bg-accent-soft" : "border-strong-line bg-panel",
        )}
      >
        <input {...getInputProps({ "aria-label": "Files to import" })} />
        {sending.isPending ? (
          <LoaderCircle className="size-6 text-accent motion-safe:animate-spin" />
        ) : (
          <FolderUp className="size-6 text-muted" />
        )}
        <p className="font-semibold">
          {sending.isPending
            ? `Importing ${plural(sending.variables.length, "file")}…`
            : "Drop files, folders or archives here"}
        </p>
        <Button disabled={sending.isPending} onClick={open}>
          Choose files
        </Button>
      </section>
      <FormError error={sending.error} />
      {sending.data && <Result result={sending.data} />}
      <Card title="What can be imported" note="The format is told from the content. Importing twice changes nothing.">
        <dl className="divide-y text-sm">
          {Object.entries(FORMATS).map(([name, what]) => (
            <div key={name} className="grid gap-x-4 px-4 py-2 sm:grid-cols-[11rem_1fr]">
              <dt className="font-medium">{name}</dt>
              <dd className="text-muted">{what}</dd>
            </div>
          ))}
        </dl>
      </Card>
    </PageFrame>
  );
}
