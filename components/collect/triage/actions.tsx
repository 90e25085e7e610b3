import { Undo2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Key } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Menu } from "@/components/ui/modal";
import { componentSchema } from "@/server/engine/task";
import type { Triage } from "./use-triage";

function Relabel({ act }: Pick<Triage, "act">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useShortcut({ keys: "l", label: "Relabel its component", group: "Decide" }, () => setOpen(true));
  const button = (
    <Button aria-keyshortcuts="l">
      Relabel <Key>L</Key>
    </Button>
  );
  return (
    <Menu
      button={button}
      open={isOpen}
      onOpenChange={setOpen}
      className="z-40 w-44"
      onKeyDown={(event) => {
        event.stopPropagation();
        const component = componentSchema.options[Number(event.key) - 1];
        if (!component) return;
        act({ component });
        setOpen(false);
      }}
    >
      {componentSchema.options.map((component, index) => (
        <DropdownMenu.Item
          key={component}
          aria-keyshortcuts={String(index + 1)}
          onSelect={() => act({ component })}
          className="flex cursor-pointer items-center justify-between rounded px-2 py-1.5 text-sm outline-none data-highlighted:bg-accent-soft"
        >
          {component} <Key>{index + 1}</Key>
        </DropdownMenu.Item>
      ))}
    </Menu>
  );
}

export function UndoButton({ undo }: Pick<Triage, "undo">): ReactNode {
  return (
    <Button tone="quiet" small icon={Undo2} aria-keyshortcuts="u" disabled={!undo} onClick={undo ?? undefined}>
      Undo <Key>U</Key>
    </Button>
  );
}

export function Actions({ triage: { act, undo, selected } }: { triage: Triage }): ReactNode {
  useShortcut({ keys: "a", label: "Keep", group: "Decide" }, () => act({ decision: "keep" }));
  useShortcut({ keys: "d", label: "Drop", group: "Decide" }, () => act({ decision: "drop" }));
  useShortcut({ keys: "s", label: "Drop as unusable", group: "Decide" }, () => act({ decision: "unusable" }));
  const count = selected.length > 0 && ` ${selected.length}`;
  return (
    <section aria-label="Decide" className="border-b p-4">
      <div className="-mt-1.5 -mr-2 mb-1 flex items-center justify-between">
        <h2 className="text-xs font-medium text-muted">{count ? `Decide on${count} selected` : "Decide"}</h2>
        <UndoButton undo={undo} />
      </div>
      <div className="grid grid-cols-2 gap-2">
        <Button
          tone="primary"
          aria-keyshortcuts="a"
          title="It is a harness bug. Reproduction starts"
          onClick={() => act({ decision: "keep" })}
        >
          Keep{count} <Key>A</Key>
        </Button>
        <Button aria-keyshortcuts="d" title="It is not a harness bug" onClick={() => act({ decision: "drop" })}>
          Drop{count} <Key>D</Key>
        </Button>
        <Relabel act={act} />
        <Button
          aria-keyshortcuts="s"
          title="Drop it for another reason, which doesn't count against the judge"
          onClick={() => act({ decision: "unusable" })}
        >
          Unusable <Key>S</Key>
        </Button>
      </div>
    </section>
  );
}
