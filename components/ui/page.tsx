import clsx from "clsx";
import { ChevronLeft, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { visible } from "@/server/engine/base";
import { Progress } from "./bits";
import { ButtonLink } from "./button";

interface CardProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  id?: string;
  className?: string;
  /** The classes of a box around its children, such as its padding. */
  body?: string;
  children: ReactNode;
}

export function Card({ title, note, actions, id, className, body, children }: CardProps): ReactNode {
  return (
    <section
      id={id}
      aria-label={title}
      className={clsx("min-w-0 scroll-mt-16 overflow-hidden rounded-lg border bg-panel", className)}
    >
      <header className="flex min-h-11 flex-wrap items-center justify-between gap-x-4 gap-y-2 border-b px-4 py-2">
        <div className="min-w-0 flex-1 basis-40 has-[p]:basis-64 py-0.5">
          <h2 className="font-semibold wrap-anywhere">{title}</h2>
          {note && <p className="text-sm text-muted">{note}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {body ? <div className={body}>{children}</div> : children}
    </section>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** Where to go, as the primary action. */
  next?: Destination;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, next, action, children }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center px-6 py-12 text-center">
      <span className="mb-3 rounded-full border bg-sunken p-2.5">
        <Icon className="size-5 text-muted" />
      </span>
      <p className="font-semibold">{title}</p>
      <p className="mt-1 text-sm leading-5 text-muted wrap-anywhere">{children}</p>
      {next && (
        <ButtonLink tone="primary" href={next.href} className="mt-4">
          {next.label}
        </ButtonLink>
      )}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function PageFrame({ narrow, children }: { narrow?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={clsx("mx-auto space-y-5 px-4 py-6 sm:px-6 sm:py-8", narrow ? "max-w-3xl" : "max-w-6xl")}>
      {children}
    </div>
  );
}

export interface Destination {
  href: string;
  label: string;
}

interface PageHeaderProps {
  title: ReactNode;
  back?: Destination;
  actions?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, back, actions, children }: PageHeaderProps): ReactNode {
  return (
    <header className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-80">
        {back && (
          <Link
            href={back.href}
            className="mb-1.5 -ml-1 inline-flex items-center text-sm text-muted wrap-anywhere hover:text-ink"
          >
            <ChevronLeft className="size-4 shrink-0" />
            {back.label}
          </Link>
        )}
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">
          {typeof title === "string" ? visible(title) : title}
        </h1>
        {children && <div className="mt-1 text-muted wrap-anywhere">{children}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}

interface ListProps<Item> extends Omit<ComponentProps<"ul">, "children"> {
  of: readonly Item[];
  children(item: Item, position: number): ReactNode;
}

/** A card's rows, with a line between them. */
export function List<Item>({ of, className, children, ...list }: ListProps<Item>): ReactNode {
  return (
    <ul {...list} className={clsx("divide-y", className)}>
      {of.map(children)}
    </ul>
  );
}

const MOST_REJECTIONS = 200;

/** What an import refused, and why. */
export function Rejections({
  title,
  rejected,
}: {
  title: string;
  rejected: readonly { where: string; reason: string }[];
}): ReactNode {
  return (
    rejected.length > 0 && (
      <Card title={title} note={rejected.length > MOST_REJECTIONS && `The first ${MOST_REJECTIONS} are listed.`}>
        <List of={[...rejected.slice(0, MOST_REJECTIONS).entries()]} className="text-sm">
          {([position, { where, reason }]) => (
            <li key={position} className="px-4 py-2 wrap-anywhere">
              <p className="font-mono text-xs text-muted">{where}</p>
              {reason}
            </li>
          )}
        </List>
      </Card>
    )
  );
}

/** In a card, in place of an empty list. */
export function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <p className="p-4 text-sm text-muted">{children}</p>;
}

interface Figure {
  label: string;
  value: ReactNode;
  note: ReactNode;
  href?: string;
  /** Of the largest figure, drawn as a bar. */
  share?: number;
}

/** A page's four headline figures, each leading to what it counts. */
export function Headlines({ label, figures }: { label: string; figures: readonly Figure[] }): ReactNode {
  return (
    <ul aria-label={label} className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line md:grid-cols-4">
      {figures.map(({ label, value, note, href, share }) => (
        <li key={label} className={clsx("relative bg-panel p-4", href && "hover:bg-sunken")}>
          <span className="block text-sm font-medium">{label}</span>
          <span className="block text-3xl leading-10 font-semibold tracking-tight tabular-nums">
            {href ? (
              <Link href={href} aria-label={`${label}: ${value}`} className="after:absolute after:inset-0">
                {value}
              </Link>
            ) : (
              value
            )}
          </span>
          <span className="block text-xs text-muted [&_a]:relative">{note}</span>
          {share !== undefined && <Progress value={share} label={label} className="mt-3" />}
        </li>
      ))}
    </ul>
  );
}
