import clsx from "clsx";
import type { ReactNode } from "react";

interface SelectProps<Value extends string> {
  label: string;
  value: Value | null;
  options: Readonly<Partial<Record<Value, string>>>;
  /** What choosing nothing is called. Without it, something is always chosen. */
  none?: string;
  className?: string;
  onChange(value: Value | null): void;
}

export function Select<Value extends string>({
  label,
  value,
  options,
  none,
  className,
  onChange,
}: SelectProps<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={(event) => onChange((event.target.value as Value) || null)}
      className={clsx("control truncate", none && value && "border-accent bg-accent-soft", className)}
    >
      {none && <option value="">{none}</option>}
      {Object.entries(options).map(([option, text]) => (
        <option key={option} value={option}>
          {text as string}
        </option>
      ))}
    </select>
  );
}
