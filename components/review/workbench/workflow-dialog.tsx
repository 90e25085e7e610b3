import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, useAction, useFormAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Button } from "@/components/ui/button";
import { Form, TextField, Tick } from "@/components/ui/form";
import { Modal } from "@/components/ui/modal";
import { FormError } from "@/components/ui/notice";
import { plural } from "@/server/engine/base";
import type { TeamView } from "@/server/review";
import { useTeam } from "./use-place";

function PolicyForm({ team }: { team: TeamView }): ReactNode {
  const change = useFormAction(api.reviews.changePolicy, { onSuccess: () => toast("Saved") });
  return (
    <Form
      className=""
      onSend={(field) => {
        const lease_seconds = Math.round(Number(field("minutes")) * 60);
        change.mutate({ reviews_needed: Number(field("reviews")), lease_seconds });
      }}
    >
      <fieldset disabled={!team.may_change_policy} className="grid gap-3 sm:grid-cols-2">
        <TextField
          label="Reviews of each instance"
          hint="Two or more are blind until all are in."
          name="reviews"
          type="number"
          min={1}
          max={9}
          defaultValue={team.reviews_needed}
        />
        <TextField
          label="Lease, in minutes"
          hint="After this long idle, others get the place."
          name="minutes"
          type="number"
          min={0.1}
          max={1440}
          step="any"
          defaultValue={team.lease_seconds / 60}
        />
        <div className="col-span-2 space-y-3">
          <FormError error={change.error} />
          {team.may_change_policy ? (
            <Button type="submit" tone="primary" busy={change.isPending}>
              Save
            </Button>
          ) : (
            <p className="text-xs text-muted">An admin can change these.</p>
          )}
        </div>
      </fieldset>
      {team.reviews_needed > Math.max(team.curators.length, 1) && (
        <p className="mt-3 text-sm text-warn">
          That is more reviews than there are curators, so nothing will be settled until more have accounts.
        </p>
      )}
    </Form>
  );
}

function ShareOut({ curators }: { curators: readonly string[] }): ReactNode {
  const [absent, setAbsent] = useState<readonly string[]>([]);
  const assign = useAction(api.reviews.assign, {
    onSuccess: (dealt, { reviewers }) =>
      toast(reviewers.length > 0 ? `Shared out ${plural(dealt.length, "instance")}` : "Cleared the assignments"),
  });
  const reviewers = curators.filter((name) => !absent.includes(name));
  return (
    <fieldset className="mt-5 border-t pt-4 text-sm">
      <legend className="float-left w-full font-medium">Share out what awaits review</legend>
      <div className="clear-left max-h-48 space-y-1 overflow-y-auto py-2">
        {curators.map((name) => (
          <Tick
            key={name}
            checked={!absent.includes(name)}
            onChange={(checked) => setAbsent(checked ? absent.filter((each) => each !== name) : [...absent, name])}
          >
            {name}
          </Tick>
        ))}
      </div>
      <div className="mt-1 flex gap-2">
        <Button disabled={reviewers.length === 0} busy={assign.isPending} onClick={() => assign.mutate({ reviewers })}>
          Share out evenly
        </Button>
        <Button tone="quiet" onClick={() => assign.mutate({ reviewers: [] })}>
          Clear assignments
        </Button>
      </div>
    </fieldset>
  );
}

export function WorkflowDialog(): ReactNode {
  const team = useTeam();
  const [isOpen, setOpen] = useState(false);
  useShortcut({ label: "Set up the review workflow", group: "Review" }, () => setOpen(true));
  return (
    <>
      <Button tone="quiet" small icon={Users} onClick={() => setOpen(true)}>
        Workflow
      </Button>
      {isOpen && team && (
        <Modal title="Review workflow" className="max-w-lg" onClose={() => setOpen(false)}>
          <p className="mb-4 text-sm text-muted">What has been decided stays decided when these change.</p>
          <PolicyForm team={team} />
          {team.curators.length > 1 && <ShareOut curators={team.curators} />}
        </Modal>
      )}
    </>
  );
}
