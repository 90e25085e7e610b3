"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ComponentProps, type ReactNode, useContext } from "react";
import { api, useFormAction } from "@/components/api";
import { OptInNotice } from "@/components/main/system/system-page";
import { FirstMe } from "@/components/platform/accounts/me";
import { Button, DownloadLink } from "@/components/ui/button";
import { type Field, LoadFile } from "@/components/ui/field";
import { ChoiceField, Form, Segmented, TextArea, TextField, Tick } from "@/components/ui/form";
import { FormError, Loaded, Notice } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { useKept } from "@/components/ui/use-kept";
import { LIMITS, listAll } from "@/server/engine/base";
import { type BugRequest, componentSchema, SCRIPTED_MODEL_FILES } from "@/server/engine/task";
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

function BugFields({
  from = "",
  earlier,
  runners,
}: {
  from?: string;
  earlier?: BugRequest;
  runners: string[];
}): ReactNode {
  const key = `bug:${useContext(FirstMe).actor}:${from}`;
  const { value: form, set, forget } = useKept(key, earlier ? formFrom(earlier) : EMPTY_FORM);
  const add = useFormAction(api.candidates.add, {
    opens: ({ id }) => `/candidates/${id}`,
    onSettled: (added) => added && forget(),
  });
  const change = (changes: Partial<BugForm>): void => set((current) => ({ ...current, ...changes }));
  const field = (name: keyof BugForm, { rows, type, ...options }: FieldOptions): ReactNode => {
    const shared = {
      ...options,
      value: form[name],
      spellCheck: false,
      onValue: (text: string) => change({ [name]: text }),
    };
    return rows ? <TextArea key={name} {...shared} rows={rows} /> : <TextField key={name} {...shared} type={type} />;
  };

  return (
    <Form className="space-y-5" onSend={() => add.mutate(requestFrom(form, earlier))}>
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
        body="grid gap-4 p-4 sm:grid-cols-4"
      >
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
        <ChoiceField<BugForm["component"]>
          label="Component"
          optional
          value={form.component}
          options={[["", "Not chosen"], ...componentSchema.options]}
          onChange={(component) => change({ component })}
        />
        <Tick
          checked={form.narrow !== "no"}
          onChange={(checked) => change({ narrow: checked ? "" : "no" })}
          className="text-sm sm:col-span-4"
        >
          Find the part of the fix that the tests need
        </Tick>
      </Card>

      <Card title="The bug" body="grid gap-4 p-4 sm:grid-cols-2">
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
            <Tick
              checked={form.trust === "yes"}
              onChange={(checked) => change({ trust: checked ? "yes" : "" })}
              className="col-span-full text-sm"
            >
              Trust this test, even if it seems to read source, mock the fix or assert nothing
            </Tick>
          </>
        )}
      </Card>

      <FormError error={add.error} onReplace={() => add.mutate({ ...requestFrom(form, earlier), replace: true })} />
      <div className="flex justify-end">
        <Button type="submit" tone="primary" busy={add.isPending || add.isSuccess}>
          Reproduce it
        </Button>
      </div>
    </Form>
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
        <Loaded query={earlier}>
          {(request) => <BugFields key={from} from={from} earlier={request} runners={runners} />}
        </Loaded>
      ) : (
        <BugFields runners={runners} />
      )}
    </PageFrame>
  );
}
