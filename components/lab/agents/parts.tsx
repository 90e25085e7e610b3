import { useQuery } from "@tanstack/react-query";
import { Package, Play, Square } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ComponentProps, ReactNode } from "react";
import { api, type Procedure } from "@/components/api";
import { When } from "@/components/ui/bits";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { TextField } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Empty, List, PageFrame, PageHeader } from "@/components/ui/page";
import { type State, Status } from "@/components/ui/status";
import type { ReleaseSummary } from "@/server/release";

export const isUnderWay = ({ state }: { state: string }): boolean => state === "running" || state === "grading";

interface StopOrResumeProps<Output> {
  of: { id: number; state: string };
  /** The part of the API that it belongs to. */
  routes: Record<"stop" | "resume", Procedure<{ id: number }, Output>>;
  small?: boolean;
}

export function StopOrResume<Output>({ of: { id, state }, routes, small }: StopOrResumeProps<Output>): ReactNode {
  if (state === "running" || state === "paused") {
    return (
      <ActionButton action={routes.stop} input={{ id }} small={small} icon={Square}>
        Stop
      </ActionButton>
    );
  }
  if (state !== "stopped" && state !== "could_not_run") return null;
  return (
    <ActionButton action={routes.resume} input={{ id }} small={small} tone="primary" icon={Play}>
      Resume
    </ActionButton>
  );
}

const LIMIT_LABELS = { steps: "Steps", minutes: "Minutes", tokens: "Tokens", dollars: "Dollars" };
export type Limits = Partial<Record<keyof typeof LIMIT_LABELS, number>>;

interface NumberFieldProps extends Pick<ComponentProps<typeof TextField>, "label" | "optional" | "placeholder"> {
  value: number | undefined;
  onChange(value: number | undefined): void;
}

export function NumberField({ value, onChange, ...field }: NumberFieldProps): ReactNode {
  const read = (text: string): void => onChange(text ? Number(text) : undefined);
  return <TextField {...field} type="number" min={0} step="any" defaultValue={value} onValue={read} />;
}

export function LimitFields({ limits, onChange }: { limits: Limits; onChange(limits: Limits): void }): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-4 sm:grid-cols-4">
      {(Object.keys(LIMIT_LABELS) as (keyof Limits)[]).map((limit) => (
        <NumberField
          key={limit}
          label={LIMIT_LABELS[limit]}
          optional={limit === "dollars"}
          value={limits[limit]}
          onChange={(value) => onChange({ ...limits, [limit]: value })}
        />
      ))}
    </div>
  );
}

const TABS = {
  "/agents": "Runs",
  "/agents/skills": "Skills",
  "/agents/experiments": "Experiments",
  "/agents/current": "Current",
};

interface AgentsFrameProps {
  about: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function AgentsFrame({ about, actions, children }: AgentsFrameProps): ReactNode {
  const pathname = usePathname();
  return (
    <PageFrame>
      <PageHeader title="Agents" back={{ href: "/submit", label: "Submit" }} actions={actions}>
        {about}
      </PageHeader>
      <nav aria-label="Agents" className="flex gap-5 border-b text-sm font-medium">
        {Object.entries(TABS).map(([href, label]) => (
          <Link
            key={href}
            href={href}
            aria-current={href === pathname ? "page" : undefined}
            className="-mb-px border-b-2 border-transparent pb-2 text-muted hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
          >
            {label}
          </Link>
        ))}
      </nav>
      {children}
    </PageFrame>
  );
}

export function WithReleases({ children }: { children(releases: readonly ReleaseSummary[]): ReactNode }): ReactNode {
  const none = (
    <Empty
      icon={Package}
      title="There is no release yet"
      action={<ButtonLink href="/releases">Go to releases</ButtonLink>}
    >
      Approve some instances and publish them first.
    </Empty>
  );
  return (
    <Loaded query={useQuery(api.releases.list.queryOptions())} empty={none}>
      {children}
    </Loaded>
  );
}

interface ListedRun {
  href: string;
  title: string;
  about: string;
  created_at: string;
  state: State;
  count: string;
}

export function RunList({ runs }: { runs: readonly ListedRun[] }): ReactNode {
  return (
    <List of={runs} className="text-sm">
      {({ href, title, about, created_at, state, count }) => (
        <li key={href} className="relative flex justify-between gap-4 px-4 py-2.5 hover:bg-sunken">
          <p className="min-w-0 wrap-anywhere">
            <Link href={href} className="block font-medium after:absolute after:inset-0">
              {title}
            </Link>
            <span className="text-muted">
              {about} · <When at={created_at} />
            </span>
          </p>
          <p className="shrink-0 text-right tabular-nums">
            <Status state={state} />
            <span className="block text-muted">{count}</span>
          </p>
        </li>
      )}
    </List>
  );
}
