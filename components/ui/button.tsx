"use client";

import clsx from "clsx";
import { Download, LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { type Procedure, useAction } from "@/components/api";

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

interface Behaviour {
  busy?: boolean;
  /** Whether the later clicks of a double click count. Moving may, and deciding or creating must not. */
  repeats?: boolean;
}

/** A finger's taps are not counted for us as a mouse's clicks are. */
const DOUBLE_TAP_MS = 300;
let lastTap = Number.NEGATIVE_INFINITY;

/** By the second click the page may have moved on, to an item that nobody has read or to another button. */
function dropSecondClick(event: MouseEvent): void {
  const isTap = "pointerType" in event.nativeEvent && event.nativeEvent.pointerType === "touch";
  const isSecondTap = isTap && event.timeStamp - lastTap < DOUBLE_TAP_MS;
  if (isTap) lastTap = event.timeStamp;
  if (event.detail < 2 && !isSecondTap) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Button({
  tone,
  small,
  icon: Icon,
  busy,
  repeats,
  className,
  children,
  ...props
}: Look & ComponentProps<"button"> & Behaviour): ReactNode {
  return (
    <button
      type="button"
      className={buttonClass({ tone, small }, className)}
      onClickCapture={repeats ? undefined : dropSecondClick}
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

export type ButtonProps = ComponentProps<typeof Button>;

/** Makes one change through the API, and is busy meanwhile. */
export function ActionButton<Input, Output>({
  action,
  input,
  busy,
  ...button
}: ButtonProps & { action: Procedure<Input, Output>; input: NoInfer<Input> }): ReactNode {
  const { mutate, isPending } = useAction(action);
  return <Button {...button} busy={isPending || busy} onClick={() => mutate(input)} />;
}

/** A quiet button that shows only its icon. Its tooltip names its key, if it has one. */
export function IconButton({ label, keys, ...button }: ButtonProps & { label: string; keys?: string }): ReactNode {
  return <Button tone="quiet" small aria-label={label} title={keys ? `${label} (${keys})` : label} {...button} />;
}
