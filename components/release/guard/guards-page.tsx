"use client";

import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { ChoiceField, Form, TextField, Tick } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { isActive } from "@/server/platform/rules";

// No release can have this name.
const FROM_FILE = "(file)";

function GuardForm(): ReactNode {
  const { data: releases, isPending } = useQuery(api.releases.list.queryOptions());
  const [chosen, choose] = useQueryState("release");
  const release = chosen ?? releases?.[0]?.name ?? FROM_FILE;
  const sources = [
    ...(releases ?? []).map(({ name }) => [name, `Release ${name}`] as const),
    [FROM_FILE, isPending ? "Loading…" : "An exported file"] as const,
  ];
  const start = useFormAction(api.guards.start, { opens: ({ id }) => `/guard/${id}` });

  function submit(field: (name: string) => string, form: HTMLFormElement): void {
    const text = (name: string): string => field(name).trim();
    const tests = release === FROM_FILE ? { file: new FormData(form).get("file") as File } : { release };
    start.mutate({
      repo: text("repo"),
      ref: text("ref"),
      as: text("as") || undefined,
      strict: new FormData(form).has("strict"),
      ...tests,
    });
  }

  return (
    <Form className="grid gap-4 p-4 sm:grid-cols-2" onSend={submit}>
      <TextField label="Repository" hint="A git URL, or a folder on the server." name="repo" spellCheck={false} />
      <TextField label="Commit" hint="A hash, tag or branch." name="ref" defaultValue="HEAD" spellCheck={false} />
      <ChoiceField<string> label="Tests from" value={release} options={sources} onChange={choose} />
      <TextField
        label="Released as"
        optional
        hint="OWNER/NAME, for a fork or a renamed clone."
        name="as"
        spellCheck={false}
      />
      {release === FROM_FILE && !isPending && (
        <Field label="Export" hint="A release's JSONL or Parquet." className="sm:col-span-2">
          {(control) => <input {...control} type="file" name="file" className="control h-auto py-1.5" />}
        </Field>
      )}
      <div className="empty:hidden sm:col-span-2">
        <FormError error={start.error} />
      </div>
      <Tick name="strict">Fail if a test no longer runs</Tick>
      <Button
        type="submit"
        tone="primary"
        busy={start.isPending || start.isSuccess}
        disabled={isPending}
        className="justify-self-end"
      >
        Run the tests
      </Button>
    </Form>
  );
}

const NONE = (
  <Empty icon={ShieldCheck} title="No commit has been guarded yet">
    Give a repository above. Its maintainers can do the same in their own CI, with <code>bugsmith guard</code>.
  </Empty>
);

export function GuardsPage(): ReactNode {
  const query = usePolled(api.guards.list.queryOptions(), (all) => all.some((each) => isActive(each.state)));
  return (
    <PageFrame narrow>
      <PageHeader title="Guard a commit" back={{ href: "/releases", label: "Releases" }}>
        Run a repository's released tests on a new commit, to see whether any of its bugs is back.
      </PageHeader>
      <Card title="What to test">
        <GuardForm />
      </Card>
      <Card title="Latest">
        <Loaded query={query} empty={NONE}>
          {(all) => (
            <DataTable rows={all}>
              {(column) => [
                column("Commit", "w-full wrap-anywhere", ({ id, repo, ref, commit, reason }) => (
                  <>
                    <TextLink href={`/guard/${id}`} className="font-medium">
                      {repo} at {commit?.slice(0, 7) ?? ref}
                    </TextLink>
                    <p className="text-muted">{reason}</p>
                  </>
                )),
                column("Result", "", ({ state }) => <Status state={state} />),
                column("Started", "text-muted max-sm:hidden", ({ created_at }) => <When at={created_at} />),
              ]}
            </DataTable>
          )}
        </Loaded>
      </Card>
    </PageFrame>
  );
}
