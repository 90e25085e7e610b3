import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, usePolled } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, TextArea } from "@/components/ui/form";
import { Modal } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { clip, plural } from "@/server/engine/base";
import type { Split } from "@/server/platform/rules";
import type { ErratumSummary } from "@/server/release";

interface ReasonDialogProps {
  title: string;
  label: string;
  action: string;
  send(reason: string): Promise<unknown>;
}

/** A button that asks a curator for the words that will stand in public. */
export function ReasonDialog({ title, label, action, send }: ReasonDialogProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [reason, setReason] = useState("");
  const onSuccess = (): void => {
    setOpen(false);
    setReason("");
  };
  const sending = useMutation({ mutationFn: send, meta: { showsItsError: true }, onSuccess });
  return (
    <>
      <Button onClick={() => setOpen(true)}>{title}…</Button>
      {isOpen && (
        <Modal title={title} className="max-w-lg" onClose={() => setOpen(false)}>
          <Form className="space-y-3" onSend={() => sending.mutate(reason)}>
            <TextArea
              label={label}
              hint="It can never be edited. Anyone can read it, unless the instance is sealed."
              rows={5}
              value={reason}
              onValue={setReason}
              look="h-auto py-2"
            />
            <FormError error={sending.error} />
            <div className="flex justify-end gap-2">
              <Button onClick={() => setOpen(false)}>Cancel</Button>
              <Button type="submit" tone="primary" busy={sending.isPending}>
                {action}
              </Button>
            </div>
          </Form>
        </Modal>
      )}
    </>
  );
}

const MOST_NOTICES = 3;

interface Filter {
  release?: string;
  split?: Split | null;
  instance?: string;
}

function useErrata({ split, ...filter }: Filter): { errata: ErratumSummary[]; failed: boolean } {
  const input = { ...filter, split: split ?? undefined };
  const { data, isError } = usePolled(api.errata.list.queryOptions({ input }));
  return { errata: data ?? [], failed: isError && !data };
}

/** The open errata, where a reader would otherwise trust what they touch. */
export function ErrataNotices(filter: Filter): ReactNode {
  const { errata, failed } = useErrata(filter);
  if (failed) return <Notice tone="warn">The errata could not be loaded, so some may be missing here.</Notice>;
  const open = errata.filter(({ state }) => state === "open");
  const rest = open.length - MOST_NOTICES;
  return (
    <>
      {open.slice(0, MOST_NOTICES).map(({ id, instance_id, reason, releases }) => (
        <Notice
          key={id}
          tone="warn"
          title={`Erratum ${id}: ${filter.instance ? `in ${releases.map(({ name }) => name).join(", ")}` : instance_id}`}
          next={{ href: `/errata/${id}`, label: "See the scores it touches" }}
        >
          {clip(reason, 300)}
        </Notice>
      ))}
      {rest > 0 && (
        <Notice tone="warn">
          <TextLink href={filter.release ? `/releases/${filter.release}#errata` : "#errata"}>
            And {plural(rest, "more open erratum", "more open errata")}
          </TextLink>
        </Notice>
      )}
    </>
  );
}

/** All of them, the closed ones too. */
export function ErrataCard(filter: Filter): ReactNode {
  const { errata } = useErrata(filter);
  if (errata.length === 0) return null;
  return (
    <Card
      id="errata"
      title="Errata"
      note="A release never changes. An open erratum keeps its instance out of the next."
    >
      <DataTable rows={errata}>
        {(column) => [
          column("Erratum", "w-full wrap-anywhere", ({ id, instance_id, reason }) => (
            <>
              <TextLink href={`/errata/${id}`} className="font-medium">
                {id}. {instance_id}
              </TextLink>
              <p className="text-muted">{clip(reason, 200)}</p>
            </>
          )),
          column("State", "", ({ state }) => <Status state={state} />),
          column("Written", "text-muted max-sm:hidden", ({ created_at }) => <When at={created_at} />),
        ]}
      </DataTable>
    </Card>
  );
}
