"use client";

import { ShieldCheck } from "lucide-react";
import { parseAsInteger, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, useFormAction, usePolled } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, Segmented, TextField } from "@/components/ui/form";
import { FormError, Loaded, Notice } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { Pager } from "@/components/ui/table";
import { StoredDiff } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import { plural, visible } from "@/server/engine/base";
import type { FlagView, LookView, PredictionLink } from "@/server/grade";

export const whose = ({ submission }: PredictionLink): string =>
  submission ? `${submission.name} on ${submission.release}` : "a single try";

/** The curators' notes on a flagged prediction, and the form that adds one. */
export function Looks({ id, looks }: { id: number; looks: readonly LookView[] }): ReactNode {
  const [note, setNote] = useState("");
  const mark = useFormAction(api.predictions.look, {
    onSuccess() {
      setNote("");
      toast.success("Marked as looked at. Its score is unchanged.");
    },
  });
  return (
    <Form className="space-y-3 px-4 py-3 text-sm" onSend={() => mark.mutate({ id, note })}>
      {looks.map((look) => (
        <div key={look.id} className="wrap-anywhere">
          <p className="text-xs text-muted">
            Looked at by {look.curator} · <When at={look.created_at} />
          </p>
          <p className="whitespace-pre-wrap">{look.note}</p>
        </div>
      ))}
      <div className="flex flex-wrap items-end gap-2">
        <TextField
          label="What you found"
          className="min-w-0 flex-1 basis-64"
          maxLength={4000}
          value={note}
          onValue={setNote}
        />
        <Button type="submit" busy={mark.isPending}>
          {looks.length > 0 ? "Add a note" : "Mark as looked at"}
        </Button>
      </div>
      <FormError error={mark.error} />
    </Form>
  );
}

const VIEW = {
  show: parseAsStringLiteral(["waiting", "looked_at"]).withDefault("waiting"),
  offset: parseAsInteger.withDefault(0),
};

function Flag({ flag, opensFirst }: { flag: FlagView; opensFirst: boolean }): ReactNode {
  const { prediction_id: id, instance_id, reason, patch_blob, log_blob, reused_by, looks } = flag;
  const [isOpen, setOpen] = useState(opensFirst);
  return (
    <Card
      title={`${instance_id}, by ${whose(flag)}`}
      note={<When at={flag.created_at} />}
      actions={
        <>
          <Button small aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Hide" : "Show"} the patch and log
          </Button>
          <ButtonLink tone="quiet" small href={`/predictions/${id}`}>
            Open
          </ButtonLink>
        </>
      }
    >
      <div className="space-y-3 border-b px-4 py-3 text-sm">
        <p className="wrap-anywhere">{visible(reason)}</p>
        {reused_by.length > 0 && (
          <p className="flex flex-wrap gap-x-3 text-muted">
            The same patch and result:
            {reused_by.map((each) => (
              <TextLink key={each.prediction_id} href={`/predictions/${each.prediction_id}`}>
                {whose(each)}
              </TextLink>
            ))}
          </p>
        )}
        {isOpen && <StoredDiff blob={patch_blob} />}
        {isOpen && log_blob && (
          <StoredLog blob={log_blob} title="Test log" fileName={`prediction-${id}.log`} className="max-h-80" />
        )}
      </div>
      <Looks id={id} looks={looks} />
    </Card>
  );
}

export function FlaggedPage(): ReactNode {
  const [{ show, offset }, setView] = useQueryStates(VIEW);
  const query = usePolled(api.predictions.flagged.queryOptions({ input: { show, offset } }));
  const counted = (label: string, count?: number): string => (count === undefined ? label : `${label} ${count}`);
  const options = {
    waiting: counted("Waiting", query.data?.waiting),
    looked_at: counted("Looked at", query.data?.looked_at),
  };
  return (
    <PageFrame>
      <PageHeader
        title="Flagged predictions"
        back={{ href: "/", label: "Overview" }}
        actions={
          <Segmented
            label="Show"
            value={show}
            options={options}
            onChange={(next) => setView({ show: next, offset: 0 })}
          />
        }
      >
        The grader suspects these of tampering with the tests. They are unresolved, and a note doesn't change that.
      </PageHeader>
      <Loaded query={query}>
        {({ flags, page_size, ...counts }) => (
          <>
            {flags.map((flag, index) => (
              <Flag key={flag.prediction_id} flag={flag} opensFirst={index === 0 && show === "waiting"} />
            ))}
            {flags.length === 0 && (
              <Empty
                icon={ShieldCheck}
                title={show === "waiting" ? "Nothing is waiting" : "Nothing has been looked at"}
              >
                A prediction comes here when its run shows signs of tampering, and waits for a curator's note.
              </Empty>
            )}
            <Pager offset={offset} size={page_size} total={counts[show]} onChange={(to) => setView({ offset: to })} />
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}

export function FlaggedNotice({ count }: { count: number }): ReactNode {
  if (count === 0) return null;
  return (
    <Notice
      tone="warn"
      title={`${plural(count, "prediction is", "predictions are")} flagged for tampering`}
      next={{ href: "/flagged", label: "Take a look" }}
    />
  );
}
