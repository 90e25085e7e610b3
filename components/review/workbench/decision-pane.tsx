import { Check, EyeOff, UserPlus } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { api, useAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { TextLink } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Menu } from "@/components/ui/modal";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/panes";
import { plural } from "@/server/engine/base";
import type { InstanceView } from "@/server/review";
import { Decide } from "./decide";
import { Findings } from "./findings";
import { About, OtherVersions, Rerun, ReviewList } from "./sections";
import { useLease, useTeam } from "./use-place";
import type { Verdicts } from "./use-verdicts";

function Assign({ instance, curators }: { instance: InstanceView; curators: readonly string[] }): ReactNode {
  const { assigned_to, given, needed } = instance.progress;
  const [isOpen, setOpen] = useState(false);
  const assign = useAction(api.reviews.assign);
  useShortcut({ keys: "shift+a", label: "Assign", group: "Review" }, () => setOpen(true));

  // With every place filled, the newly chosen takes the place of the last.
  const toggle = (name: string, isChosen: boolean): void =>
    assign.mutate({
      ids: [instance.instance_id],
      reviewers: isChosen ? [name, ...assigned_to] : assigned_to.filter((each) => each !== name),
    });

  const button = (
    <Button tone="quiet" small icon={UserPlus} className="-my-1.5 -mr-2">
      {assigned_to.length > 0 ? `${assigned_to.length} assigned` : "Assign"}
    </Button>
  );
  return (
    <Menu
      button={button}
      open={isOpen}
      onOpenChange={setOpen}
      className="z-40 max-h-80 min-w-56 overflow-y-auto text-sm"
    >
      <DropdownMenu.Label className="px-2 py-1 text-xs text-muted">
        {instance.state === "disputed" ? "Choose an adjudicator" : `Choose up to ${Math.max(needed - given, 1)}`}
      </DropdownMenu.Label>
      {curators.map((name) => (
        <DropdownMenu.CheckboxItem
          key={name}
          checked={assigned_to.includes(name)}
          onCheckedChange={(isChosen) => toggle(name, isChosen)}
          onSelect={(event) => event.preventDefault()}
          className="flex cursor-default items-center justify-between gap-4 rounded px-2 py-1.5 outline-none data-highlighted:bg-accent-soft"
        >
          {name}
          <DropdownMenu.ItemIndicator>
            <Check className="size-4 text-accent" />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.CheckboxItem>
      ))}
    </Menu>
  );
}

/** Says why an instance asks something unusual of the reader, or nothing. */
function TurnNotice({ instance, onUnskip }: { instance: InstanceView; onUnskip(): void }): ReactNode {
  const { state, draft, may_adjudicate, reviews } = instance;
  const { turn, held_by, given, needed } = instance.progress;
  if (turn === "taken") {
    return (
      <Notice tone="warn" title={`Kept for ${held_by.join(" and ")}`}>
        It comes back if a place is freed. {draft && "Your draft is saved."}
      </Notice>
    );
  }
  if (turn === "skipped") {
    const action = (
      <Button small onClick={onUnskip}>
        Put it back in my queue
      </Button>
    );
    return <Notice tone="muted" title="You skipped this" action={action} />;
  }
  if (state === "disputed") {
    return (
      <Notice tone="warn" title="The reviewers disagree">
        {may_adjudicate ? "Your ruling settles it." : "Another curator or an admin will rule on it."}
      </Notice>
    );
  }
  if (turn === "waiting") {
    return <Notice tone="muted" title={`Waiting for ${plural(Math.max(needed - given, 1), "more review")}`} />;
  }
  const isRuled = reviews.some(({ kind, standing }) => kind === "adjudication" && standing === "stands");
  return isRuled && !may_adjudicate && <Notice tone="muted" title="A ruling has settled this" />;
}

function Heading({ instance }: { instance: InstanceView }): ReactNode {
  const { turn, given, needed } = instance.progress;
  const curators = useTeam()?.curators ?? [];
  const isBlind = needed > 1 && instance.state === "verified";
  return (
    <div className="flex items-center justify-between text-xs text-muted">
      <h2 className="flex items-center gap-1.5 font-medium">
        {isBlind && <EyeOff className="size-3.5" />}
        {instance.may_adjudicate ? "Your ruling" : isBlind ? `Blind review · ${given} of ${needed} in` : "Your review"}
      </h2>
      {turn !== "none" && curators.length > 1 && (
        <Assign key={instance.instance_id} instance={instance} curators={curators} />
      )}
    </div>
  );
}

function Lease({ instance }: { instance: InstanceView }): ReactNode {
  useLease(instance);
  return null;
}

export function DecisionPane({ instance, verdicts }: { instance: InstanceView; verdicts: Verdicts }): ReactNode {
  const { instance_id: id, is_current, reviews } = instance;
  const pane = useRef<HTMLElement>(null);
  // A button that kept the focus would let Enter decide an instance that nobody has read.
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each instance
  useLayoutEffect(() => {
    pane.current?.querySelector<HTMLElement>(":focus")?.blur();
    pane.current?.scrollTo({ top: 0 });
  }, [id]);
  return (
    <aside ref={pane} aria-label="Decision" className="relative overflow-y-auto bg-panel max-lg:border-t lg:border-l">
      <Lease key={id} instance={instance} />
      {reviews.length > 0 && (
        <Section title="Reviews">
          <ReviewList
            reviews={reviews}
            onUndo={is_current ? () => verdicts.takeBack({ id, kind: "review" }) : undefined}
          />
        </Section>
      )}
      <div className="space-y-2.5 border-b p-4">
        {is_current ? (
          <>
            <Heading instance={instance} />
            {instance.is_dropped && (
              <Notice tone="warn" title="Dropped in triage">
                <TextLink href={`/triage?show=all&id=${instance.candidate_id}`}>See why</TextLink> before you approve
                it.
              </Notice>
            )}
            <TurnNotice instance={instance} onUnskip={() => verdicts.takeBack({ id, kind: "skip" })} />
            <Decide instance={instance} verdicts={verdicts} />
          </>
        ) : (
          <Notice tone="accent" title="This is earlier evidence">
            <TextLink href={`/review/${id}`}>Open the current version</TextLink> to decide.
          </Notice>
        )}
      </div>
      <Section title="Checklist">
        <Findings instance={instance} />
        {is_current && <Rerun key={id} instance={instance} />}
      </Section>
      <OtherVersions instance={instance} />
      <Section title="About">
        <About instance={instance} />
      </Section>
    </aside>
  );
}
