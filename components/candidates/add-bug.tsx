"use client";

import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { type ChangeEvent, type ComponentProps, type ReactNode, useState } from "react";
import { type BugRequest, componentSchema } from "@/server/domain/bug-request";
import { LIMITS } from "@/server/domain/limits";
import { SCRIPTED_MODEL_FILES } from "@/server/domain/scripted-model";
import { listAll } from "@/server/domain/text";
import { api } from "../api";
import { OptInNotice } from "../system/opt-in";
import { Button, DownloadLink } from "../ui/button";
import { Card } from "../ui/card";
import { Field, LoadFile } from "../ui/field";
import { Loaded } from "../ui/loaded";
import { FormError, Notice } from "../ui/notice";
import { PageFrame, PageHeader } from "../ui/page";
import { Segmented } from "../ui/segmented";
import { type BugForm, EMPTY_FORM, formFrom, requestFrom } from "./bug-form";

type FieldOptions = Omit<ComponentProps<typeof Field>, "children"> & {
  placeholder?: string;
  rows?: number;
  type?: "number";
};

const testHints = (runners: string[]): Record<typeof EMPTY_FORM.kind, string> => ({
  git: `For ${listAll(runners, "or")}. Left empty, the fix's own tests are used, or the model writes one.`,
  npm: "For node:test. It imports the package by name. Left empty, the model writes one.",
  pypi: "For pytest. It imports the package by name. Left empty, the model writes one.",
});

function Form({ earlier, runners }: { earlier?: BugRequest; runners: string[] }): ReactNode {
  const router = useRouter();
  const [form, setForm] = useState(earlier ? formFrom(earlier) : EMPTY_FORM);
  const add = useMutation(
    api.candidates.add.mutationOptions({
      meta: { showsItsError: true },
      onSuccess: ({ id }) => router.push(`/candidates/${id}`),
    }),
  );
  const change = (changes: Partial<BugForm>): void => setForm((current) => ({ ...current, ...changes }));
  const bind = (name: keyof BugForm): { value: string; onChange(event: ChangeEvent<{ value: string }>): void } => ({
    value: form[name],
    onChange: (event) => change({ [name]: event.target.value }),
  });
  const field = (name: keyof BugForm, { placeholder, rows, type, ...options }: FieldOptions): ReactNode => (
    <Field key={name} {...options}>
      {(control) => {
        const shared = { ...control, ...bind(name), placeholder, spellCheck: false };
        return rows ? (
          <textarea {...shared} rows={rows} className="control block font-mono text-xs leading-5" />
        ) : (
          <input {...shared} type={type} className="control" />
        );
      }}
    </Field>
  );

  return (
    <form
      className="space-y-5"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate(requestFrom(form, earlier));
      }}
    >
      <Card
        title="The fix"
        actions={
          <Segmented
            label="Source"
            value={form.kind}
            options={{ git: "Git commit", npm: "npm releases", pypi: "PyPI releases" }}
            onChange={(kind) => change({ kind })}
          />
        }
      >
        <div className="grid gap-4 p-4 sm:grid-cols-4">
          {form.kind === "git" ? (
            <>
              {field("repo", {
                label: "Repository",
                hint: "A git URL, or the full path of a folder on this machine.",
                className: "sm:col-span-2",
              })}
              {field("fix", { label: "Fix commit" })}
              {field("base", { label: "Buggy commit", optional: true, hint: "Else the fix's first parent." })}
            </>
          ) : (
            <>
              {field("package", {
                label: "Package",
                placeholder: form.kind === "npm" ? "@scope/name" : "name",
                className: "sm:col-span-2",
              })}
              {field("buggy", { label: "Buggy version", placeholder: "1.2.3" })}
              {field("fixed", { label: "Fixed version", placeholder: "1.2.4" })}
              {field("with", {
                label: "Other packages that the test needs",
                optional: true,
                placeholder: form.kind === "npm" ? "name@version" : "name==version",
                className: "sm:col-span-4",
              })}
            </>
          )}
          {field("only", {
            label: "Limit the gold patch to",
            optional: true,
            hint: "Files or folders, separated by commas.",
            className: "sm:col-span-2",
          })}
          {field("pull", { label: "Pull request", optional: true, type: "number", hint: "It names the instance." })}
          <Field label="Component" optional>
            {(control) => (
              <select {...control} {...bind("component")} className="control">
                <option value="">Not chosen</option>
                {componentSchema.options.map((component) => (
                  <option key={component}>{component}</option>
                ))}
              </select>
            )}
          </Field>
          <label className="flex items-center gap-2 text-sm sm:col-span-4">
            <input
              type="checkbox"
              checked={form.narrow !== "no"}
              onChange={({ target }) => change({ narrow: target.checked ? "" : "no" })}
            />
            Find the part of the fix that the tests need
          </label>
        </div>
      </Card>

      <Card title="The bug">
        <div className="grid gap-4 p-4 sm:grid-cols-2">
          {field("issue", {
            label: "Issue",
            rows: 8,
            placeholder: "# The title\n\nWhat was done, what happened, and what was expected.",
            hint: "Markdown with the title as its first heading, or an issue as JSON. This is what a solver reads.",
            action: <LoadFile what="issue" limit={LIMITS.issueBytes} onLoad={(issue) => change({ issue })} />,
            className: "sm:col-span-2",
          })}
          {field("failure", {
            label: "Expected failure",
            optional: true,
            hint: "Text that the failing test's output must hold. It proves that the failure is the reported one.",
            className: "sm:col-span-2",
          })}
          {field("test", {
            label: "Test",
            optional: true,
            rows: 8,
            hint: testHints(runners)[form.kind],
            action: (
              <LoadFile
                what="test"
                limit={LIMITS.testFileBytes}
                onLoad={(test, testName) => change({ test, testName })}
              />
            ),
            className: "sm:col-span-2",
          })}
          <p className="-mt-2 flex flex-wrap items-center gap-x-2 text-xs text-muted sm:col-span-2">
            Tests have no network, but can import a scripted model:
            {Object.entries(SCRIPTED_MODEL_FILES).map(([language, name]) => (
              <DownloadLink key={name} href={`/api/v1/scripted-model/${language}`} tone="quiet" small>
                {name}
              </DownloadLink>
            ))}
          </p>
          {form.test.trim() !== "" && (
            <>
              {field("testName", { label: "Test's file name", placeholder: "test_loop.py or loop.test.mjs" })}
              {field("testPath", { label: "Its path in the project", optional: true, placeholder: "Chosen by rule" })}
              <label className="col-span-full flex items-center gap-2 text-sm">
                <input
                  type="checkbox"
                  checked={form.trust === "yes"}
                  onChange={({ target }) => change({ trust: target.checked ? "yes" : "" })}
                />
                Trust this test, even if it seems to read source, mock the fix or assert nothing
              </label>
            </>
          )}
        </div>
      </Card>

      <FormError error={add.error} onReplace={() => add.mutate({ ...requestFrom(form, earlier), replace: true })} />
      <div className="flex justify-end">
        <Button type="submit" tone="primary" busy={add.isPending || add.isSuccess}>
          Reproduce it
        </Button>
      </div>
    </form>
  );
}

export function AddBug({ runners }: { runners: string[] }): ReactNode {
  const from = useSearchParams().get("from");
  const earlier = useQuery(api.candidates.request.queryOptions({ input: from ? { id: from } : skipToken }));
  const candidate = useQuery(api.candidates.get.queryOptions({ input: from ? { id: from } : skipToken })).data;
  return (
    <PageFrame narrow>
      <PageHeader title="Add a bug">
        Bugsmith builds its environment, and checks that a test fails before the fix and passes after it.
      </PageHeader>
      <OptInNotice />
      {candidate?.state === "verified" && (
        <Notice tone="accent">
          Other inputs make a new version of {candidate.instance_id}, which needs its own review. Its History can
          restore this one.
        </Notice>
      )}
      {from ? (
        <Loaded query={earlier}>{(request) => <Form earlier={request} runners={runners} />}</Loaded>
      ) : (
        <Form runners={runners} />
      )}
    </PageFrame>
  );
}
