import { type ReactNode, useRef } from "react";
import { explain } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { CheckLine, useChecklist } from "@/components/review/checklist/check-line";
import { DESTINATIONS, type EvidenceProps } from "@/components/review/checklist/evidence";
import { Button } from "@/components/ui/button";
import { Modal } from "@/components/ui/modal";
import { Skeleton } from "@/components/ui/notice";
import { isActive } from "@/server/platform/rules";
import type { InstanceView } from "@/server/review";
import type { Check } from "@/server/review/rules";
import { useStateOf } from "./use-place";
import { useView } from "./use-view";

const URGENCY: readonly Check["state"][] = ["failed", "look", "not_checked", "passed"];

/** Until a verification has finished, its job says how far it got. */
function withProgress(check: Check, { verification, job }: InstanceView): Check {
  if (check.id !== "reproduces" || verification || !job) return check;
  if (isActive(job.state)) return { ...check, text: job.step ?? "Waiting its turn" };
  return job.error ? { ...check, state: "look", text: job.error } : check;
}

function Checklist({ instance, checklist }: EvidenceProps): ReactNode {
  const { setView } = useView();
  const list = useRef<HTMLUListElement>(null);
  const [lastOpened, setLastOpened] = useStateOf<Check["id"] | null>(instance.instance_id, () => null);
  const [inDialog, showInDialog] = useStateOf<Check["id"] | undefined>(instance.instance_id, () => undefined);
  const checks = checklist.checks.map((check) => withProgress(check, instance));

  function open({ id, state }: Check): void {
    setLastOpened(id);
    // Why it did not reproduce is in the logs, where there may be no results at all.
    const destination = id === "reproduces" && state !== "passed" ? "runs" : DESTINATIONS[id];
    if (typeof destination === "string") setView({ tab: destination });
    else showInDialog(id);
  }

  useShortcut({ keys: "i", label: "Inspect the next check, the most urgent first", group: "Checklist" }, () => {
    const inTurn = checks.toSorted((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state));
    const next = inTurn[(inTurn.findIndex(({ id }) => id === lastOpened) + 1) % inTurn.length];
    if (!next) return;
    list.current?.querySelector<HTMLElement>(`[data-check=${next.id}]`)?.focus();
    open(next);
  });

  const shown = checks.find(({ id }) => id === inDialog);
  const Evidence = shown && DESTINATIONS[shown.id];
  const isComparison = inDialog === "leak" || (inDialog === "duplicate" && checklist.duplicates.length > 0);
  return (
    <>
      <ul ref={list} aria-label="Checklist" className="-mx-2 space-y-0.5">
        {checks.map((check) => (
          <CheckLine key={check.id} check={check} onOpen={() => open(check)} />
        ))}
      </ul>
      {shown && typeof Evidence === "function" && (
        <Modal
          title={shown.text}
          className={isComparison ? "max-w-7xl" : "max-w-3xl"}
          onClose={() => showInDialog(undefined)}
        >
          <div className="space-y-3 text-sm wrap-anywhere">
            <Evidence instance={instance} checklist={checklist} />
          </div>
        </Modal>
      )}
    </>
  );
}

/** The checklist, each line leading to its evidence. */
export function Findings({ instance }: { instance: InstanceView }): ReactNode {
  const { checklist, query } = useChecklist(instance);
  if (checklist) return <Checklist instance={instance} checklist={checklist} />;
  if (!query.error) return <Skeleton />;
  return (
    <div role="alert" className="space-y-2 text-sm wrap-anywhere">
      <p>The checklist could not be loaded. {explain(query.error)}</p>
      <Button small onClick={() => query.refetch()}>
        Try again
      </Button>
    </div>
  );
}
