"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { toast } from "sonner";
import type { Decision } from "@/server/domain/states";
import type { InstanceView } from "@/server/views/instances";
import { api } from "../api";
import { Key } from "../ui/bits";
import { Button } from "../ui/button";
import { useQueue } from "./use-queue";

const focusOnMount = (element: HTMLElement | null): void => element?.focus();

function RejectForm({
  isBusy,
  onReject,
  onCancel,
}: {
  isBusy: boolean;
  onReject(note: string): void;
  onCancel(): void;
}): ReactNode {
  const [note, setNote] = useState("");
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (note.trim()) onReject(note);
      }}
    >
      <textarea
        ref={focusOnMount}
        aria-label="Reason for rejecting"
        placeholder="Why doesn't it belong in the bench?"
        rows={3}
        maxLength={4000}
        value={note}
        onChange={(event) => setNote(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") onCancel();
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
        className="control block"
      />
      <div className="grid grid-cols-2 gap-2">
        <Button onClick={onCancel}>
          Cancel <Key>Esc</Key>
        </Button>
        <Button type="submit" tone="danger" disabled={note.trim() === ""} busy={isBusy}>
          Reject <Key>↵</Key>
        </Button>
      </div>
    </form>
  );
}

/** Approve or reject, then move on to the next instance that is waiting. */
export function Decide({ instance }: { instance: InstanceView }): ReactNode {
  const { instance_id: id, state, verified, version } = instance;
  const router = useRouter();
  const { ordered, urlOf, open } = useQueue();
  const [isRejecting, setRejecting] = useState(false);
  const review = useMutation(api.instances.review.mutationOptions());
  const canApprove = verified && state !== "approved" && !review.isPending;
  const canReject = state !== "rejected" && !review.isPending;

  function decide(decision: Decision, note?: string): void {
    const position = ordered.findIndex((each) => each.instance_id === id);
    const next = [...ordered.slice(position + 1), ...ordered].find(
      (each) => each.state === "verified" && each.instance_id !== id,
    );
    const onSuccess = (): void => {
      const action = { label: "Open", onClick: () => router.push(urlOf(id)) };
      toast(`${decision === "approve" ? "Approved" : "Rejected"} ${id}`, state === "verified" ? { action } : {});
      setRejecting(false);
      // Changing an earlier decision is not working through the queue.
      if (state === "verified") open(next?.instance_id);
    };
    review.mutate({ id, decision, note, version }, { onSuccess });
  }

  // A held key must not approve one instance after another unseen.
  useHotkeys("a", (event) => event.repeat || decide("approve"), { enabled: canApprove && !isRejecting });
  useHotkeys("r", () => setRejecting(true), { enabled: canReject, preventDefault: true });

  if (isRejecting)
    return (
      <RejectForm
        isBusy={review.isPending}
        onReject={(note) => decide("reject", note)}
        onCancel={() => setRejecting(false)}
      />
    );
  return (
    <>
      <div className="grid grid-cols-2 gap-2">
        <Button tone="primary" aria-keyshortcuts="a" disabled={!canApprove} onClick={() => decide("approve")}>
          Approve <Key>A</Key>
        </Button>
        <Button aria-keyshortcuts="r" disabled={!canReject} onClick={() => setRejecting(true)}>
          Reject <Key>R</Key>
        </Button>
      </div>
      {!verified && <p className="mt-2 text-xs text-muted">Only a verified version can be approved.</p>}
    </>
  );
}
