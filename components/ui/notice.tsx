import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleCheck, CircleX, Info, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { explain, isRefusal, isSignedOut, lossIn } from "@/components/api";
import { Forbidden, HomeLink, SignedOut } from "@/components/platform/accounts/me";
import { Button, ButtonLink } from "./button";
import { type Destination, Empty, PageFrame } from "./page";
import { TONE_TEXT, type Tone } from "./status";

const LOOKS = {
  good: [CircleCheck, "border-good/25 bg-good-soft"],
  bad: [CircleX, "border-bad/25 bg-bad-soft"],
  warn: [TriangleAlert, "border-warn/25 bg-warn-soft"],
  accent: [Info, "border-accent/25 bg-accent-soft"],
  muted: [Info, "bg-panel"],
} as const;

interface NoticeProps {
  tone: Tone;
  /** In place of the tone's own. */
  icon?: LucideIcon;
  title?: string;
  action?: ReactNode;
  next?: Destination | false;
  children?: ReactNode;
}

export function Notice({ tone, icon: Icon = LOOKS[tone][0], title, next, action, children }: NoticeProps): ReactNode {
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border px-3.5 py-2.5", LOOKS[tone][1])}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        <Icon className={clsx("mt-0.5 size-4 shrink-0", TONE_TEXT[tone])} />
        <div className="min-w-0 text-sm leading-5 wrap-anywhere">
          {title && <p className="font-semibold">{title}</p>}
          {children}
        </div>
      </div>
      {next && (
        <ButtonLink small href={next.href}>
          {next.label}
        </ButtonLink>
      )}
      {action && <div className="flex flex-wrap gap-2">{action}</div>}
    </div>
  );
}

/** A form that can replace someone's work says how to send it again with the reader's consent. */
export function FormError({ error, onReplace }: { error: Error | null; onReplace?(): void }): ReactNode {
  const loss = lossIn(error);
  if (loss && onReplace) {
    const replace = (
      <Button small tone="danger" onClick={onReplace}>
        Replace it
      </Button>
    );
    return (
      <Notice tone="warn" action={replace}>
        {loss}
      </Notice>
    );
  }
  return error && <Notice tone="bad">{explain(error)}</Notice>;
}

export function Skeleton(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="w-full space-y-3 p-4 motion-safe:animate-pulse">
      {["w-1/3", "w-full", "w-5/6", "w-2/3"].map((width) => (
        <div key={width} className={`h-4 rounded bg-line ${width}`} />
      ))}
    </div>
  );
}

export function LoadError({ error, retry }: { error: Error; retry(): void }): ReactNode {
  if (isSignedOut(error)) return <SignedOut />;
  if (isRefusal(error) && error.status === 403) return <Forbidden />;
  return isRefusal(error) ? (
    <Empty icon={SearchX} title="Not found" action={<HomeLink />}>
      {error.status === 404 ? error.message : "The address names nothing that Bugsmith has."}
    </Empty>
  ) : (
    <Empty icon={TriangleAlert} title="This could not be loaded" action={<Button onClick={retry}>Try again</Button>}>
      {explain(error)}
    </Empty>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  /** Stands in for an answer that is an empty list. */
  empty?: ReactNode;
  children(data: Data): ReactNode;
}

/** A query's loading and error states. Data that has been shown stays, even if asking again fails. */
export function Loaded<Data>({ query, empty, children }: LoadedProps<Data>): ReactNode {
  if (empty !== undefined && Array.isArray(query.data) && query.data.length === 0) return empty;
  if (query.data !== undefined) return children(query.data);
  return query.error ? <LoadError error={query.error} retry={() => query.refetch()} /> : <Skeleton />;
}

/** A page that shows one query's answer. */
export function LoadedPage<Data>(props: LoadedProps<Data>): ReactNode {
  return (
    <PageFrame>
      <Loaded {...props} />
    </PageFrame>
  );
}
