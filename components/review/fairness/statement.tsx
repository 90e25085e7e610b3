import { type UseQueryResult, useQueryClient } from "@tanstack/react-query";
import { FileText, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { api, useAction, usePolled } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { pinnedTo } from "@/components/review/checklist/check-line";
import { changeDraft, NOTHING_EDITED, setDraft, useDraft } from "@/components/review/editing/drafts";
import { useView } from "@/components/review/workbench/use-view";
import { Key } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { isActive } from "@/server/platform/rules";
import type { FairnessView, InstanceView } from "@/server/review";
import { ownName } from "./run-dialog";

export function useFairness(instance: InstanceView): UseQueryResult<FairnessView> {
  const queryClient = useQueryClient();
  const query = usePolled(
    api.fairness.get.queryOptions({ input: { id: instance.instance_id, verification: pinnedTo(instance) } }),
    ({ jobs, version }) => version !== instance.version || jobs.some(({ state }) => isActive(state)),
  );
  // A job that has ended may have made a version, or changed the checklist.
  const evidence = query.data && [query.data.version, query.data.probe?.job_id, query.data.reading?.call_id].join();
  const seen = useRef(evidence);
  useEffect(() => {
    if (seen.current && evidence !== seen.current) void queryClient.invalidateQueries();
    seen.current = evidence;
  }, [evidence, queryClient]);
  return query;
}

type Props = { instance: InstanceView; fairness: FairnessView };

/** Has the model draft a statement or, with none, opens the editor on a skeleton. */
function Restate({ instance, fairness: { has_model, skeleton, jobs } }: Props): ReactNode {
  const { instance_id: id, version, is_current, verified } = instance;
  const { setView } = useView();
  const draft = useDraft(id);
  const restate = useAction(api.fairness.restate);
  const isBusy = restate.isPending || jobs.some(({ kind, state }) => kind === "restate" && isActive(state));
  function openSkeleton(): void {
    // What the curator has typed is worth more than a skeleton.
    if (!draft) setDraft(id, { ...NOTHING_EDITED, base: version });
    changeDraft(id, ({ texts }) => ({ texts: { statement: skeleton, ...texts }, isOpen: true }));
    setView({ tab: "issue" });
  }
  const start = has_model ? (): void => restate.mutate({ id }) : openSkeleton;
  const label = has_model ? "Restate with the model" : "Start from a skeleton";
  const isOffered = is_current && verified;
  useShortcut({ keys: "shift+s", label, group: "Fairness", enabled: isOffered && !isBusy }, start);
  return (
    isOffered && (
      <Button small icon={has_model ? Sparkles : FileText} busy={isBusy} aria-keyshortcuts="Shift+S" onClick={start}>
        {label} <Key>⇧S</Key>
      </Button>
    )
  );
}

function faultsIn({ statement_faults, reading }: FairnessView): string[] {
  return [
    ...statement_faults,
    ...(reading?.gives_away.map(
      ({ quotation, reason }) => `"${quotation}" gives the fix away, says the model. ${reason}`,
    ) ?? []),
    ...(reading?.untold.map(
      ({ test, behaviour }) => `It leaves out what "${ownName(test)}" checks, says the model. ${behaviour}`,
    ) ?? []),
  ];
}

/** What rules and the model find in the statement, if anything. */
export function StatementFaults({ instance, fairness }: Props): ReactNode {
  const faults = faultsIn(fairness);
  if (faults.length === 0) return null;
  return (
    <Notice
      tone="warn"
      title={instance.needs_statement ? "It has no statement" : "The statement needs work"}
      action={<Restate instance={instance} fairness={fairness} />}
    >
      {!instance.needs_statement && [...new Set(faults)].map((fault) => <p key={fault}>{fault}</p>)}
    </Notice>
  );
}

/** Goes with a statement: what is wrong with it, and the way to draft another. */
export function StatementTools({ instance }: { instance: InstanceView }): ReactNode {
  const { data } = useFairness(instance);
  if (data?.version !== instance.version) return null;
  const Tools = faultsIn(data).length > 0 ? StatementFaults : Restate;
  return (
    <div className="max-w-3xl">
      <Tools instance={instance} fairness={data} />
    </div>
  );
}
