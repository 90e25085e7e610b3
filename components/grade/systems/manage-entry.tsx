import { useQuery } from "@tanstack/react-query";
import { Settings2 } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api, useFormAction } from "@/components/api";
import { CHOICE } from "@/components/grade/leaderboard/choice";
import { When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { ModalButton } from "@/components/ui/modal";
import { FormError, Loaded } from "@/components/ui/notice";
import { List } from "@/components/ui/page";

function EntryForm({ name }: { name: string }): ReactNode {
  const query = useQuery(api.entries.get.queryOptions({ input: { name } }));
  const [, choose] = useQueryStates(CHOICE);
  const { mutate, isPending, error } = useFormAction(api.entries.change, {
    // A private entry is only on the board that ranks those too.
    onSuccess: (entry) => void (entry.private && choose({ private: true })),
  });
  return (
    <Loaded query={query}>
      {({ private: isPrivate, training_cutoff, uploads }) => (
        <div className="space-y-5 text-sm">
          <div className="flex items-center justify-between gap-4">
            <p>
              <strong className="block font-medium">{isPrivate ? "Private" : "Public"}</strong>
              <span className="text-muted">
                {isPrivate
                  ? "Only you and the curators see it. Publishing shows all its runs, with their patches and logs."
                  : "Anyone sees its runs, with their patches and logs."}
              </span>
            </p>
            <Button
              tone={isPrivate ? "primary" : "plain"}
              disabled={isPending}
              onClick={() => mutate({ name, private: !isPrivate })}
            >
              {isPrivate ? "Publish" : "Make private"}
            </Button>
          </div>
          <Form
            key={training_cutoff}
            className=""
            onSend={(field) => mutate({ name, training_cutoff: field("cutoff").trim() || null })}
          >
            <Field label="Training cutoff" optional hint="A month or a day, such as 2025-03. Earlier bugs are marked.">
              {(control) => (
                <div className="flex gap-2">
                  <input {...control} name="cutoff" defaultValue={training_cutoff ?? ""} className="control" />
                  <Button type="submit" disabled={isPending}>
                    Save
                  </Button>
                </div>
              )}
            </Field>
          </Form>
          <div>
            <div className="flex items-center justify-between gap-4">
              <p>
                <strong className="block font-medium">Runs</strong>
                <span className="text-muted">A withdrawn run leaves every board, and only its count stays.</span>
              </p>
              {uploads.filter(({ withdrawn }) => !withdrawn).length > 1 && (
                <Button tone="danger" disabled={isPending} onClick={() => mutate({ name, withdrawn: true })}>
                  Withdraw all
                </Button>
              )}
            </div>
            <List of={uploads} className="mt-2 rounded-md border">
              {({ id, release, split, withdrawn, created_at }) => (
                <li key={id} className="flex items-center justify-between gap-4 px-3 py-2">
                  <span className={withdrawn ? "text-muted line-through" : undefined}>
                    Submission {id}, on {split ? `${release}, ${split}` : release} · <When at={created_at} />
                  </span>
                  <Button small disabled={isPending} onClick={() => mutate({ name, run: id, withdrawn: !withdrawn })}>
                    {withdrawn ? "Restore" : "Withdraw"}
                  </Button>
                </li>
              )}
            </List>
          </div>
          <FormError error={error} />
        </div>
      )}
    </Loaded>
  );
}

/** For an entry's submitter, and for curators. */
export function ManageEntry({ name }: { name: string }): ReactNode {
  return (
    <ModalButton icon={Settings2} label="Publish or withdraw" title={name} className="max-w-lg wrap-anywhere">
      <EntryForm name={name} />
    </ModalButton>
  );
}
