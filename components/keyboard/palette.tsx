import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { api } from "@/components/api";
import { usePages } from "@/components/main/shell/pages";
import { Key } from "@/components/ui/bits";
import { Modal } from "@/components/ui/modal";
import { capsOf, onApple } from "./keys";
import { inGroups, PALETTE, useListedCommands } from "./use-shortcut";

/** Each way to run a command. Unlike a lone Key, it is read aloud. */
function KeyCaps({ keys }: { keys: readonly string[] }): ReactNode {
  return (
    <span className="flex shrink-0 items-center gap-1 text-xs text-muted">
      {keys.map((each, index) => (
        <span key={each} className="flex items-center gap-1">
          {index > 0 && "or"}
          <span className="sr-only">{capsOf(each, onApple()).join(" ")}</span>
          {capsOf(each, onApple()).map((cap) => (
            <Key key={cap}>{cap}</Key>
          ))}
        </span>
      ))}
    </span>
  );
}

export function Help({ onClose }: { onClose(): void }): ReactNode {
  const commands = [...useListedCommands(), PALETTE];
  return (
    <Modal title="Keyboard shortcuts" className="max-w-3xl" onClose={onClose}>
      <div className="gap-10 sm:columns-2">
        {inGroups(commands.filter(({ keys }) => keys.length > 0)).map(([group, members]) => (
          <section key={group} aria-label={group} className="mb-5 break-inside-avoid">
            <h3 className="mb-1 text-xs font-medium text-muted">{group}</h3>
            <dl className="text-sm">
              {members.map(({ position, label, keys }) => (
                <div key={position} className="flex items-center justify-between gap-4 py-1">
                  <dt className="min-w-0 wrap-anywhere">{label}</dt>
                  <dd>
                    <KeyCaps keys={keys} />
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p className="mt-4 border-t pt-3 text-xs text-muted">
        These are the keys that work here and now. They rest while you type. The palette also has the commands without a
        key.
      </p>
    </Modal>
  );
}

const MOST_INSTANCES = 20;

interface Choice {
  id: string;
  group: string;
  label: string;
  detail?: string;
  keys?: readonly string[];
  run(): void;
}

function useChoices(search: string): { choices: Choice[]; findsInstances: boolean; note: string } {
  const router = useRouter();
  const commands = useListedCommands();
  const pages = usePages();
  const findsInstances = pages.some(({ href }) => href === "/review");
  const typed = search.trim().toLowerCase();
  const list = useQuery(
    api.instances.queue.queryOptions({
      input: { q: typed.slice(0, 300), limit: MOST_INSTANCES },
      enabled: findsInstances && typed !== "",
      placeholderData: keepPreviousData,
    }),
  );

  const words = typed.split(/\s+/);
  const matches = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const begins = ({ label }: Choice): number => Number(label.toLowerCase().startsWith(typed));
  const actions: Choice[] = [
    ...commands.map((command) => ({ ...command, id: `command ${command.position}` })),
    ...pages.map(({ href, label }) => ({ id: href, group: "Go to", label, run: () => router.push(href) })),
  ];
  const instances = (findsInstances && typed ? (list.data?.groups ?? []) : [])
    .flatMap((group) => group.instances)
    // Until the answer comes, the last one is narrowed here, so that Enter never opens what doesn't match.
    .filter(({ title, instance_id }) => !list.isPlaceholderData || matches(`${title} ${instance_id}`))
    .map(({ title, instance_id: id }) => ({
      id,
      group: "Instances",
      label: title,
      detail: id,
      run: () => router.push(`/review/${id}`),
    }));
  const found = actions.filter(({ group, label }) => matches(`${group} ${label}`));
  return {
    choices: [...found.sort((a, b) => begins(b) - begins(a)), ...instances],
    findsInstances,
    note: list.isFetching ? "Looking…" : list.error ? "The instances could not be loaded." : "Nothing matches.",
  };
}

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [search, setSearch] = useState("");
  const { choices, findsInstances, note } = useChoices(search);
  // It runs once the focus is back, as it may want to move it.
  const chosen = useRef<Choice>(null);
  return (
    <Modal bare title="Command palette" className="max-w-xl" onClose={onClose} afterClose={() => chosen.current?.run()}>
      <Command label="Search" shouldFilter={false} vimBindings={false} loop className="flex min-h-0 flex-col">
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="size-4 shrink-0 text-muted" />
          <Command.Input
            value={search}
            onValueChange={setSearch}
            placeholder={findsInstances ? "A command, a page, or an instance's title or id" : "A command or a page"}
            className="h-12 min-w-0 flex-1 outline-none placeholder:text-muted"
          />
        </div>
        {choices.length === 0 && (
          <p role="status" className="px-4 py-6 text-center text-sm text-muted">
            {note}
          </p>
        )}
        <Command.List
          hidden={choices.length === 0}
          className="relative max-h-104 scroll-py-1.5 overflow-y-auto overscroll-contain p-1.5"
        >
          {inGroups(choices).map(([group, members]) => (
            <Command.Group
              key={group}
              value={group}
              heading={<span className="block px-2.5 pt-2 pb-1 text-xs font-medium text-muted">{group}</span>}
            >
              {members.map((choice) => (
                <Command.Item
                  key={choice.id}
                  value={choice.id}
                  onSelect={() => {
                    chosen.current = choice;
                    onClose();
                  }}
                  className="flex cursor-pointer items-center justify-between gap-4 rounded-md px-2.5 py-1.5 text-sm data-[selected=true]:bg-accent-soft"
                >
                  <span className="min-w-0">
                    <span className="block truncate">{choice.label}</span>
                    <span className="block truncate font-mono text-xs text-muted">{choice.detail}</span>
                  </span>
                  {choice.keys && <KeyCaps keys={choice.keys} />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
