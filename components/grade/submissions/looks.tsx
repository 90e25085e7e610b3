import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, useFormAction } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import type { LookView, PredictionLink } from "@/server/grade";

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
