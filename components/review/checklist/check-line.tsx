import clsx from "clsx";
import type { ReactNode } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { type State, StatusIcon } from "@/components/ui/status";
import type { Check } from "@/server/review/rules";

const LOOKS: Record<Check["state"], [word: string, icon: State, surface: string]> = {
  passed: ["Passed", "passed", "text-muted hover:bg-sunken hover:text-ink"],
  look: ["Needs a look", "error", "bg-warn-soft hover:brightness-95"],
  failed: ["Failed", "failed", "bg-bad-soft font-medium hover:brightness-95"],
  not_checked: ["Not checked", "queued", "text-muted hover:bg-sunken hover:text-ink"],
};

export function CheckLine({ check: { id, state, text }, onOpen }: { check: Check; onOpen(): void }): ReactNode {
  const [word, icon, surface] = LOOKS[state];
  useShortcut({ label: text, group: "Checklist" }, onOpen);
  return (
    <li>
      <button
        type="button"
        data-check={id}
        title={`${word}. Open the evidence`}
        onClick={onOpen}
        className={clsx(
          "flex w-full gap-2 rounded-md px-2 py-1 text-left text-sm leading-4 -outline-offset-2",
          surface,
        )}
      >
        <StatusIcon state={icon} label={`${word}:`} />
        <span className="line-clamp-4 min-w-0 flex-1 wrap-anywhere">{text}</span>
      </button>
    </li>
  );
}
