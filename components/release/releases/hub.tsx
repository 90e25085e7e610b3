import { Upload } from "lucide-react";
import type { ReactNode } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { OutsideLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Form, TextField, Tick } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { StatusLink } from "@/components/ui/status";
import { visible } from "@/server/engine/base";
import { isOpen } from "@/server/platform/rules";

function Pushes({ name }: { name: string }): ReactNode {
  const { data } = usePolled(api.pushes.list.queryOptions({ input: { name } }), ({ pushes }) =>
    pushes.some(({ state }) => isOpen(state)),
  );
  const push = useFormAction(api.pushes.start);
  return (
    <Card
      title="Hugging Face Hub"
      note="A push uploads the release and its card, as anyone may download them. Nothing sealed leaves."
    >
      <Form
        className="space-y-3 p-4"
        onSend={(field, form) =>
          push.mutate(
            { name, hub: field("hub"), token: field("token") || undefined, private: field("private") !== "" },
            { onSuccess: () => form.reset() },
          )
        }
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField label="Dataset" name="hub" placeholder="owner/dataset" />
          <TextField
            label="Token that may write"
            name="token"
            type="password"
            autoComplete="off"
            optional={data?.has_token}
            placeholder={data?.has_token ? "The one that is set" : "hf_…"}
          />
        </div>
        <FormError error={push.error} />
        <div className="flex flex-wrap items-center justify-between gap-3">
          <Tick name="private">Make a new dataset private</Tick>
          <Button type="submit" icon={Upload} busy={push.isPending}>
            Push
          </Button>
        </div>
      </Form>
      <List of={data?.pushes ?? []} className="border-t text-sm empty:hidden">
        {({ hub, url, job_id, state, error }) => (
          <li key={hub} className="flex justify-between gap-4 px-4 py-2.5">
            <p className="min-w-0 wrap-anywhere">
              {state === "done" ? <OutsideLink href={url}>{hub}</OutsideLink> : hub}
              {error && <span className="block text-muted">{visible(error)}</span>}
            </p>
            <StatusLink state={state} href={`/jobs/${job_id}`} />
          </li>
        )}
      </List>
    </Card>
  );
}

export function ReleaseHub({ name }: { name: string }): ReactNode {
  return useMay("admin") && <Pushes name={name} />;
}
