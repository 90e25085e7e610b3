"use client";

import clsx from "clsx";
import { Copy } from "lucide-react";
import Link from "next/link";
import { type ComponentProps, type ReactNode, useState, useSyncExternalStore } from "react";
import { toast } from "sonner";
import { Button } from "./button";

const never = (): (() => void) => () => {};

/** In the reader's time zone. The server doesn't know that, and writes UTC. */
export function When({ at }: { at: string }): ReactNode {
  const isInBrowser = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  return (
    <time dateTime={at} className="whitespace-nowrap">
      {isInBrowser
        ? new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })
        : `${at.slice(0, 16).replace("T", " ")} UTC`}
    </time>
  );
}

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const copy = (): Promise<unknown> =>
    navigator.clipboard.writeText(text).then(
      () => toast(`Copied ${what}`),
      () => toast.error("The browser refused to copy."),
    );
  return <Button tone="quiet" small icon={Copy} aria-label={`Copy ${what}`} onClick={copy} />;
}

export function Tag({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="rounded border bg-sunken px-1.5 py-px text-xs font-normal whitespace-nowrap text-muted">
      {children}
    </span>
  );
}

/** A keyboard shortcut beside what it does. */
export function Key({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd
      aria-hidden
      className="inline-grid h-4.5 min-w-4.5 place-items-center rounded border border-current/30 px-1 font-sans text-[11px] leading-none font-medium"
    >
      {children}
    </kbd>
  );
}

export function Progress({ value, label, className }: { value: number; label: string; className?: string }): ReactNode {
  const percent = Math.round(value * 100);
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={clsx("h-1.5 overflow-hidden rounded-full bg-line", className)}
    >
      <div
        className="h-full rounded-full bg-accent-fill transition-[width] duration-700"
        style={{ width: `${percent}%` }}
      />
    </div>
  );
}

export function seconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(milliseconds < 10_000 ? 1 : 0)} s`;
}

export function TextLink({ className, ...link }: ComponentProps<typeof Link>): ReactNode {
  return <Link {...link} className={clsx("link", className)} />;
}

export function OutsideLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <a href={href} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 text-sm">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="min-w-0 wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

type DisclosureProps = ComponentProps<"details"> & { summary: ReactNode; summaryClass: string };

/** Its children are drawn only while it is open. */
export function Disclosure({ summary, summaryClass, children, ...details }: DisclosureProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details {...details} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className={summaryClass}>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

/** An id beside the button that copies it. */
export function CopyableId({ id }: { id: string }): ReactNode {
  return (
    <span className="flex min-w-0 items-center font-mono text-xs text-muted wrap-anywhere">
      {id}
      <CopyButton text={id} what="the id" />
    </span>
  );
}
