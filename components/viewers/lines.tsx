import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** A viewer shows this much, and offers the rest as a download. */
export const MOST_LINES = 3000;
export const LONGEST_LINE = 2000;

export function Viewer({
  title,
  actions,
  className,
  children,
}: {
  title: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={clsx("flex min-w-0 flex-col overflow-hidden rounded-lg border bg-panel", className)}>
      <div className="flex min-h-9 shrink-0 items-center justify-between gap-3 border-b bg-sunken py-1 pr-1.5 pl-3 text-sm">
        <div className="min-w-0 font-medium wrap-anywhere">{title}</div>
        <div className="flex shrink-0 items-center gap-2">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Lines({ className, ...props }: ComponentProps<"section">): ReactNode {
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
      tabIndex={0}
      className={clsx("relative overflow-y-auto py-1.5 font-mono text-xs leading-5 -outline-offset-2", className)}
      {...props}
    />
  );
}

export function Line({
  gutters,
  className,
  children,
  ...props
}: ComponentProps<"div"> & { gutters: readonly (string | number)[] }): ReactNode {
  return (
    <div className={clsx("flex pr-3", className)} {...props}>
      {gutters.map((gutter, column) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a gutter is known by its position
        <span key={column} aria-hidden className="w-10 shrink-0 pr-2.5 text-right text-muted select-none">
          {gutter}
        </span>
      ))}
      <span className="min-h-5 min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">{children}</span>
    </div>
  );
}

export function Omitted({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-3 py-1.5 font-sans text-xs text-muted">{children}</p>;
}
