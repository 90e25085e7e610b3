import clsx from "clsx";
import { Download, LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

const TONES = {
  plain: "border border-strong-line bg-panel hover:bg-sunken",
  primary: "bg-accent-fill text-on-accent hover:brightness-110",
  danger: "border border-bad/50 bg-panel text-bad hover:bg-bad-soft",
  quiet: "text-muted hover:bg-sunken hover:text-ink",
};

interface Look {
  tone?: keyof typeof TONES;
  small?: boolean;
  icon?: LucideIcon;
}

export function buttonClass({ tone = "plain", small }: Look, extra?: string): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap",
    "transition-colors disabled:pointer-events-none disabled:opacity-50",
    small ? "h-7 px-2 text-xs" : "h-8 px-3 text-sm",
    TONES[tone],
    extra,
  );
}

export function Button({
  tone,
  small,
  icon: Icon,
  busy,
  className,
  children,
  ...props
}: Look & ComponentProps<"button"> & { busy?: boolean }): ReactNode {
  return (
    <button
      type="button"
      className={buttonClass({ tone, small }, className)}
      {...props}
      disabled={props.disabled || busy}
    >
      {busy ? <LoaderCircle className="size-3.5 animate-spin" /> : Icon && <Icon className="size-3.5" />}
      {children}
    </button>
  );
}

export function ButtonLink({
  tone,
  small,
  icon: Icon,
  className,
  children,
  ...props
}: Look & ComponentProps<typeof Link>): ReactNode {
  return (
    <Link className={buttonClass({ tone, small }, className)} {...props}>
      {Icon && <Icon className="size-3.5" />}
      {children}
    </Link>
  );
}

export function DownloadLink({ tone, small, children, ...props }: Look & ComponentProps<"a">): ReactNode {
  return (
    <a download className={buttonClass({ tone, small })} {...props}>
      <Download className="size-3.5" />
      {children}
    </a>
  );
}
