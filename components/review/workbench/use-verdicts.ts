import { useQueryClient } from "@tanstack/react-query";
import { useContext, useState } from "react";
import { toast } from "sonner";
import { api, type client, explain, isSignedOut, useAction } from "@/components/api";
import { FirstMe } from "@/components/platform/accounts/me";
import type { InstanceView } from "@/server/review";
import { isMyTurn } from "@/server/review/rules";
import { IN_ORDER, keepUnsent } from "./use-place";
import type { Queue } from "./use-queue";

type Verdict = Pick<Parameters<typeof client.instances.review>[0], "decision" | "note" | "rubric" | "seconds">;

interface Step {
  id: string;
  kind: "review" | "skip";
}

export interface Verdicts {
  decide(instance: InstanceView, verdict: Verdict): void;
  skip(instance: InstanceView): void;
  takeBack(step: Step): void;
  /** The newest decision or skip since the page was opened. */
  last: Step | undefined;
}

/** Deciding, skipping and taking back. The page moves on at once, and says so if the server then refuses. */
export function useVerdicts({ open, nextId }: Queue): Verdicts {
  const queryClient = useQueryClient();
  const { actor } = useContext(FirstMe);
  const [steps, setSteps] = useState<readonly Step[]>([]);
  const forget = (id: string): void => setSteps((all) => all.filter((step) => step.id !== id));
  const remember = (step: Step): void => setSteps((all) => [...all.filter(({ id }) => id !== step.id), step]);
  const announce = (text: string, step: Step): void =>
    void toast(`${text} ${step.id}`, { id: "verdict", action: { label: "Undo", onClick: () => takeBack(step) } });

  const leaving = {
    scope: IN_ORDER,
    meta: { leavesTheQueue: true, showsItsError: true },
    onError(error: Error, { id }: { id: string }): void {
      forget(id);
      // Only then does a dialog hold the keys, so that none that was meant for the next instance lands on this one.
      if (isSignedOut(error)) open(id);
      else toast.error(explain(error), { duration: 10_000, action: { label: "Open", onClick: () => open(id) } });
    },
  };
  const review = useAction(api.instances.review, {
    ...leaving,
    onSuccess(instance, { id, decision }) {
      keepUnsent(actor, id, null);
      // Opened again, it would otherwise look undecided until it had been fetched.
      queryClient.setQueryData(api.instances.get.queryKey({ input: { id } }), instance);
      announce(decision === "approve" ? "Approved" : "Rejected", { id, kind: "review" });
    },
  });
  const skip = useAction(api.reviews.skip, {
    ...leaving,
    onSuccess: (_instance, { id }) => announce("Skipped", { id, kind: "skip" }),
  });
  const unskip = useAction(api.reviews.skip, { scope: IN_ORDER });
  const undo = useAction(api.reviews.undo, { scope: IN_ORDER });

  function takeBack({ id, kind }: Step): void {
    forget(id);
    const onSuccess = (): void => {
      toast(`Took back your ${kind} of ${id}`, { id: "verdict", action: undefined });
      open(id);
    };
    if (kind === "skip") unskip.mutate({ id, skipped: false }, { onSuccess });
    else undo.mutate({ id }, { onSuccess });
  }

  return {
    takeBack,
    last: steps.at(-1),
    decide({ instance_id: id, version, state, progress, may_adjudicate: adjudicate }, verdict) {
      const only_if_open = adjudicate ? state === "disputed" : state === "verified";
      review.mutate({ id, version, adjudicate, only_if_open, ...verdict });
      remember({ id, kind: "review" });
      // Changing an earlier decision is not working through the queue.
      if (isMyTurn(progress.turn)) open(nextId);
    },
    skip({ instance_id: id }) {
      skip.mutate({ id });
      remember({ id, kind: "skip" });
      open(nextId);
    },
  };
}
