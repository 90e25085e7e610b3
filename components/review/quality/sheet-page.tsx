"use client";

import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { LoaderCircle, Sheet } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDropzone } from "react-dropzone";
import { client } from "@/components/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { TextField, Tick } from "@/components/ui/form";
import { FormError, Notice } from "@/components/ui/notice";
import { Card, List, PageFrame, PageHeader, Rejections } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { LIMITS, megabytes, plural } from "@/server/engine/base";
import type { SheetImportView } from "@/server/review";
import { BACK } from "./parts";

interface UnknownColumnsProps {
  titles: readonly string[];
  onReviewer(title: string): void;
  onIgnore(title: string): void;
}

function UnknownColumns({ titles, onReviewer, onIgnore }: UnknownColumnsProps): ReactNode {
  return (
    <Card title="Whose columns are these?" note="They hold yes and no. In a reviewer's column, yes approves.">
      <List of={[...new Set(titles)]} className="text-sm">
        {(title) => (
          <li key={title} className="flex flex-wrap items-center gap-2 px-4 py-2">
            <span className="min-w-0 flex-1 font-medium wrap-anywhere">{title}</span>
            <Button small aria-label={`${title} is a reviewer`} onClick={() => onReviewer(title)}>
              A reviewer
            </Button>
            <Button small aria-label={`Leave out ${title}`} onClick={() => onIgnore(title)}>
              Leave out
            </Button>
          </li>
        )}
      </List>
    </Card>
  );
}

interface ColumnsProps extends Pick<SheetImportView, "columns"> {
  ignored: readonly string[];
  onIgnore(titles: string[]): void;
}

function Columns({ columns, ignored, onIgnore }: ColumnsProps): ReactNode {
  return (
    <Card title="How its columns are read" note="Untick one to leave it out.">
      <ul className="grid gap-x-6 gap-y-1.5 p-4 text-sm sm:grid-cols-2">
        {[...columns.entries()].map(([position, { title, read_as }]) => {
          const isIgnored = ignored.includes(title);
          return (
            <li key={position}>
              <Tick
                className="wrap-anywhere"
                checked={!isIgnored && read_as !== null}
                disabled={!isIgnored && read_as === null}
                onChange={() => onIgnore(isIgnored ? ignored.filter((each) => each !== title) : [...ignored, title])}
              >
                <span className="font-medium">{title}</span>
                <span className="text-muted">{isIgnored ? "left out" : (read_as ?? "not used")}</span>
              </Tick>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

function FirstReviews({ result: { first_reviews, imported } }: { result: SheetImportView }): ReactNode {
  return (
    imported > 0 && (
      <Card
        title="New reviews"
        note={imported > first_reviews.length && `The first ${first_reviews.length} are listed.`}
      >
        <DataTable rows={first_reviews}>
          {(column) => [
            column("From", "whitespace-nowrap text-muted", ({ where }) => where),
            column("Instance", "font-mono text-xs wrap-anywhere", ({ instance_id }) => instance_id),
            column("Reviewer", "wrap-anywhere", ({ reviewer }) => reviewer),
            column("Decision", "", ({ decision }) => (
              <Status state={decision === "approve" ? "approved" : "rejected"} />
            )),
          ]}
        </DataTable>
      </Card>
    )
  );
}

const LAYOUTS = {
  "A row a review":
    "instance_id,reviewer,decision,note\nowner__repo-12,Ada,approve,\nowner__repo-12,Bo,reject,Too vague",
  "A column a reviewer": "Issue URL,Ada,Bo\nhttps://github.com/owner/repo/issues/9,yes,no",
};

interface Request {
  file: File;
  preview: boolean;
  ignore: string[];
  reviewers: string[];
  reviewer?: string;
}

function Formats(): ReactNode {
  return (
    <Card
      title="What can be imported"
      note="A row names its instance by id, by issue or pull request URL, or by repository and number. Bugsmith's own export and SWE-bench Verified's annotations also import."
    >
      <dl className="divide-y text-sm">
        {Object.entries(LAYOUTS).map(([name, example]) => (
          <div key={name} className="grid gap-x-4 px-4 py-2.5 sm:grid-cols-[11rem_1fr]">
            <dt className="font-medium">{name}</dt>
            <dd className="font-mono text-xs leading-5 whitespace-pre-wrap text-muted wrap-anywhere">{example}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Outcome({ result, action }: { result: SheetImportView; action: ReactNode }): ReactNode {
  const { preview, imported, unchanged, rejected, unlabelled } = result;
  const tone = rejected.length === 0 ? (preview ? "accent" : "good") : imported + unchanged > 0 ? "warn" : "bad";
  return (
    <Notice
      tone={tone}
      title={`${imported} ${preview ? "to import" : "imported"}, ${unchanged} unchanged, ${rejected.length} rejected`}
      action={action}
    >
      {preview && (imported > 0 ? "This is a preview. Nothing has been stored." : "There is nothing new to import.")}
      {unlabelled > 0 && ` ${plural(unlabelled, "row has", "rows have")} no decision.`}
    </Notice>
  );
}

export function SheetPage(): ReactNode {
  const [blind, setBlind] = useState(true);
  // It outlasts a refusal, so a column that was left out by mistake can be ticked again.
  const [last, setLast] = useState<SheetImportView | null>(null);
  const sending = useMutation({
    meta: { showsItsError: true },
    onSuccess: setLast,
    async mutationFn(request: Request): Promise<SheetImportView> {
      if (request.file.size > LIMITS.labelSheetBytes) {
        throw new Error(`${request.file.name} is over the limit of ${megabytes(LIMITS.labelSheetBytes)}.`);
      }
      return client.quality.import({ ...request, blind });
    },
  });
  const request = sending.variables;
  const resend = (changes: Partial<Request>): unknown =>
    request && sending.mutate({ ...request, preview: true, ...changes });
  const { getRootProps, getInputProps, isDragActive, open } = useDropzone({
    onDrop([file]) {
      setLast(null);
      if (file) sending.mutate({ file, preview: true, ignore: [], reviewers: [] });
    },
    multiple: false,
    noClick: true,
    noKeyboard: true,
  });
  const unknown = last?.columns.flatMap(({ title, is_unknown }) => (is_unknown ? title : [])) ?? [];
  const namesReviewers = last?.columns.some(({ read_as }) => /^(reviewer|decision of)/.test(read_as ?? ""));

  return (
    <PageFrame narrow>
      <PageHeader title="Import a label sheet" back={BACK}>
        Turn your team's labels into reviews. You see a preview first, and importing twice changes nothing.
      </PageHeader>
      <section
        {...getRootProps({ role: undefined, "aria-label": "Drop a sheet here" })}
        className={clsx(
          "flex items-center gap-3 rounded-lg border-2 border-dashed px-6",
          request ? "py-3" : "flex-col py-12",
          isDragActive ? "border-accent bg-accent-soft" : "border-strong-line bg-panel",
        )}
      >
        <span className="absolute">
          <input {...getInputProps({ "aria-label": "Label sheet" })} />
        </span>
        {sending.isPending ? (
          <LoaderCircle className="size-6 shrink-0 text-accent motion-safe:animate-spin" />
        ) : (
          <Sheet className="size-6 shrink-0 text-muted" />
        )}
        <p className="flex-1 font-semibold wrap-anywhere">
          {request?.file.name ?? `Drop a CSV file here, of up to ${megabytes(LIMITS.labelSheetBytes)}`}
        </p>
        <Button onClick={open}>{request ? "Choose another" : "Choose a file"}</Button>
      </section>
      <FormError error={sending.error} />
      {request && unknown.length > 0 && (
        <UnknownColumns
          titles={unknown}
          onReviewer={(title) => resend({ reviewers: [...request.reviewers, title] })}
          onIgnore={(title) => resend({ ignore: [...request.ignore, title] })}
        />
      )}
      {last && !sending.error && unknown.length === 0 && (
        <Outcome
          result={last}
          action={
            last.preview && last.imported > 0 ? (
              <Button
                tone="primary"
                busy={sending.isPending && !request?.preview}
                onClick={() => resend({ preview: false })}
              >
                Import {plural(last.imported, "review")}
              </Button>
            ) : (
              !last.preview && <ButtonLink href="/quality">See the figures</ButtonLink>
            )
          }
        />
      )}
      {last?.preview && unknown.length === 0 && (
        <>
          <Tick checked={blind} onChange={setBlind}>
            Its curators labelled independently, so count them towards agreement
          </Tick>
          {!namesReviewers && (
            <TextField
              label="Reviewer"
              optional
              hint="The sheet names none. Without a name, the reviews are yours."
              className="[&_input]:max-w-xs"
              maxLength={100}
              onBlur={({ target }) => {
                const reviewer = target.value.trim() || undefined;
                if (reviewer !== request?.reviewer) resend({ reviewer });
              }}
            />
          )}
          <Columns columns={last.columns} ignored={request?.ignore ?? []} onIgnore={(ignore) => resend({ ignore })} />
        </>
      )}
      {last ? unknown.length === 0 && <Rejections title="Rejected rows" rejected={last.rejected} /> : <Formats />}
      {last && <FirstReviews result={last} />}
    </PageFrame>
  );
}
