import { Trash2, Upload } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { api, RELOADS, useAction } from "@/components/api";
import { Button, buttonClass } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form, TextField } from "@/components/ui/form";
import { ConfirmButton, ModalButton } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import { listSome, plural } from "@/server/engine/base";
import type { ReportedImportView } from "@/server/grade";
import { boardUrl } from "@/server/grade/rules";

const MOST_LISTED = 10;

function Outcome({ result }: { result: ReportedImportView }): ReactNode {
  const { board, imported, unchanged, replaced, systems, instances } = result;
  const list = (items: ReportedImportView["rejected"]): ReactNode =>
    items.slice(0, MOST_LISTED).map(({ where, reason }) => (
      <p key={where + reason}>
        {where}: {reason}
      </p>
    ));
  return (
    <>
      {result.rejected.length > 0 && (
        <Notice tone="bad" title={`${plural(result.rejected.length, "file was", "files were")} not imported`}>
          {list(result.rejected)}
        </Notice>
      )}
      {result.warnings.length > 0 && (
        <Notice tone="warn" title="Check these results">
          {list(result.warnings)}
        </Notice>
      )}
      {imported + unchanged > 0 && (
        <Notice
          tone="good"
          title={`${board} has ${plural(systems, "system")} on ${plural(instances, "instance")}`}
          action={
            <a href={boardUrl({ name: board })} className={buttonClass({ small: true })}>
              Open the board
            </a>
          }
        >
          {imported} imported, {unchanged} unchanged.
          {replaced.length > 0 && ` Replaced the earlier results of ${listSome(replaced)}.`}
        </Notice>
      )}
    </>
  );
}

function ImportForm({ board }: { board: string }): ReactNode {
  // Asking again for the page behind would close this form before its answer was read.
  const sending = useAction(api.boards.import, { meta: RELOADS });
  return (
    <Form
      onSend={(field, form) => {
        const system = field("system").trim() || undefined;
        const total = Number(field("total")) || undefined;
        sending.mutate({ board: field("board"), system, total, files: new FormData(form).getAll("files") as File[] });
      }}
    >
      <p className="text-sm text-muted">
        Results that were graded elsewhere get a public board of their own, and are never ranked with those graded here.
      </p>
      <TextField label="Board" hint="A new name, or one to add to." name="board" defaultValue={board} maxLength={64} />
      <Field
        label="Files"
        hint="A table of system, instance_id, resolved and cost; run reports; or JSON with true or false for each id."
      >
        {(control) => (
          <input
            {...control}
            name="files"
            type="file"
            multiple
            className="w-full text-sm file:mr-3 file:h-8 file:rounded-md file:border file:border-strong-line file:px-3 file:font-medium"
          />
        )}
      </Field>
      <TextField
        label="System's name"
        optional
        hint="For a file that names none. By default, the file's name."
        name="system"
        maxLength={100}
      />
      <TextField
        label="Instances that were run"
        optional
        hint="For a report that names only those that it resolved."
        name="total"
        type="number"
        min={1}
      />
      <FormError error={sending.error} />
      {sending.data && <Outcome result={sending.data} />}
      <div className="text-right">
        <Button type="submit" tone="primary" busy={sending.isPending}>
          Import
        </Button>
      </div>
    </Form>
  );
}

export function ImportResults({ board = "" }: { board?: string }): ReactNode {
  const router = useRouter();
  return (
    <ModalButton
      icon={Upload}
      label="Import results"
      title="Import reported results"
      className="max-w-lg"
      afterClose={router.refresh}
    >
      <ImportForm board={board} />
    </ModalButton>
  );
}

export function RemoveResults({ name, system }: { name: string; system?: string }): ReactNode {
  const removal = useAction(api.boards.remove, {
    meta: { quiet: true },
    onSuccess: () => window.location.assign("/leaderboard"),
  });
  return (
    <ConfirmButton
      icon={Trash2}
      busy={removal.isPending}
      question={system ? `Remove ${system} from ${name}?` : `Remove ${name}?`}
      warning={`To bring ${system ? "it" : "its results"} back, import the files again.`}
      action="Remove"
      onConfirm={() => removal.mutate({ name, system })}
    >
      {system ? "Remove" : "Remove the board"}
    </ConfirmButton>
  );
}
