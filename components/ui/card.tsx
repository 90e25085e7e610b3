import clsx from "clsx";
import type { ReactNode } from "react";

interface CardProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  id?: string;
  className?: string;
  children: ReactNode;
}

export function Card({ title, note, actions, id, className, children }: CardProps): ReactNode {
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
      {children}
    </section>
  );
}

/** A table that scrolls sideways on a phone instead of widening the page. A column is its title, or [title, class]. */
export function Table({
  columns,
  children,
}: {
  columns: readonly (string | readonly [string, string])[];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="relative overflow-x-auto">
      <table className="data-table">
        <thead>
          <tr>
            {columns.map((column) => {
              const [title, className] = typeof column === "string" ? [column] : column;
              return (
                <th key={title} scope="col" className={className}>
                  {title || <span className="sr-only">Actions</span>}
                </th>
              );
            })}
          </tr>
        </thead>
        {children}
      </table>
    </div>
  );
}
