"use client";

import {
  Activity,
  Box,
  CirclePause,
  CircleUser,
  KeyRound,
  LoaderCircle,
  LogOut,
  Moon,
  ScrollText,
  Settings,
  ShieldOff,
  Sun,
  TriangleAlert,
  Users,
} from "lucide-react";
import Image from "next/image";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useTheme } from "next-themes";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { api, useAction } from "@/components/api";
import { Keyboard } from "@/components/keyboard/keyboard";
import { sandboxName, useStatus } from "@/components/main/system/system-page";
import { SignInLink, useMe } from "@/components/platform/accounts/me";
import { ROLES } from "@/components/platform/accounts/sign-in-page";
import { Button, ButtonLink } from "@/components/ui/button";
import { Menu } from "@/components/ui/modal";
import { plural } from "@/server/engine/base";
import type { StatusView } from "@/server/main";
import { allows, homeOf, mayOpen } from "@/server/platform/rules";
import { SECTIONS, usePages } from "./pages";

const ICONS = { "/account": KeyRound, "/team": Users, "/audit": ScrollText, "/settings": Settings };
const ITEM =
  "flex h-8 cursor-pointer items-center gap-2 rounded px-2 text-sm outline-none data-highlighted:bg-accent-soft";

function AccountMenu(): ReactNode {
  const { role, email } = useMe();
  const pages = usePages();
  const isAtTheDoor = /^\/(sign-in|invitation)/.test(usePathname());
  const signOut = useAction(api.accounts.signOut, {
    meta: { quiet: true },
    onSuccess: () => window.location.assign("/"),
  });
  if (role === null) return !isAtTheDoor && <SignInLink small className="mx-2" />;

  const button = (
    <Button tone="quiet" small aria-label="Account and settings">
      {email ? (
        <span className="grid size-5 place-items-center rounded-full bg-accent-soft text-accent uppercase">
          {email[0]}
        </span>
      ) : (
        <CircleUser className="size-3.5" />
      )}
    </Button>
  );
  return (
    <Menu button={button} sideOffset={6} className="z-50 w-60">
      <DropdownMenu.Label className="mb-1 border-b px-2 pt-1.5 pb-2 text-sm">
        <p className="font-medium wrap-anywhere">{email ?? "On your own"}</p>
        <p className="text-xs text-muted">{email ? ROLES[role] : "No accounts, and no sign-in"}</p>
      </DropdownMenu.Label>
      {Object.entries(ICONS).map(([href, Icon]) => {
        const page = pages.find((each) => each.href === href);
        return (
          page && (
            <DropdownMenu.Item key={href} asChild className={ITEM}>
              <Link href={href}>
                <Icon className="size-3.5 text-muted" />
                {page.label}
              </Link>
            </DropdownMenu.Item>
          )
        );
      })}
      {email && (
        <DropdownMenu.Item className={ITEM} onSelect={() => signOut.mutate(undefined)}>
          <LogOut className="size-3.5 text-muted" />
          Sign out
        </DropdownMenu.Item>
      )}
    </Menu>
  );
}

function SystemLink({ status, isUnreachable }: { status?: StatusView; isUnreachable: boolean }): ReactNode {
  const sandbox = status?.sandbox;
  const trouble =
    (isUnreachable && "Server not answering") ||
    ((status?.worker_running === false || status?.awaits_workers) && "No worker") ||
    (sandbox?.ready === false && `${sandboxName(sandbox.kind)} is down`);
  return (
    <ButtonLink
      href={status?.awaits_workers ? "/workers" : "/system"}
      tone="quiet"
      small
      icon={trouble ? TriangleAlert : sandbox?.kind === "local" ? ShieldOff : Box}
    >
      <span className={trouble ? "text-warn" : "max-[1400px]:sr-only"}>
        {trouble || (sandbox ? sandboxName(sandbox.kind) : "System")}
      </span>
    </ButtonLink>
  );
}

function Work(): ReactNode {
  const { data: status, isError } = useStatus();
  const activeJobs = status?.active_jobs ?? 0;
  const pausedJobs = status?.paused.reduce((sum, { jobs }) => sum + jobs, 0) ?? 0;
  return (
    <>
      {" "}
      <ButtonLink href="/jobs" tone="quiet" small>
        {activeJobs > 0 ? (
          <LoaderCircle className="size-3.5 text-accent motion-safe:animate-spin" />
        ) : (
          <Activity className="size-3.5" />
        )}
        <span className="tabular-nums">{activeJobs > 0 ? plural(activeJobs, "job") : "Jobs"}</span>
      </ButtonLink>
      {pausedJobs > 0 && (
        <ButtonLink href="/jobs?state=paused" tone="quiet" small icon={CirclePause}>
          <span className="text-warn tabular-nums">{pausedJobs} paused</span>
        </ButtonLink>
      )}
      <SystemLink status={status} isUnreachable={isError} />
    </>
  );
}

export function TopBar(): ReactNode {
  const pathname = usePathname();
  const { role } = useMe();
  const { data: status } = useStatus();
  const { resolvedTheme, setTheme } = useTheme();
  const waiting: Record<string, number | undefined> = {
    "/triage": status?.awaiting_triage,
    "/review": status?.awaiting_review,
  };

  return (
    <header className="top-0 z-30 flex flex-wrap items-center gap-x-5 border-b bg-panel px-4 lg:sticky lg:h-12">
      <Link href={homeOf(role)} className="flex h-11 items-center gap-2 font-semibold tracking-tight">
        <Image src="/icon.svg" alt="" width={22} height={22} />
        Bugsmith
      </Link>
      <nav
        aria-label="Main"
        className="order-last -mx-2 flex flex-1 basis-full gap-0.5 overflow-x-auto max-sm:flex-wrap pb-2 lg:order-none lg:mx-0 lg:basis-0 lg:py-1"
      >
        {SECTIONS.filter(({ href }) => mayOpen(role, href)).map(({ href, label, paths }) => (
          <Link
            key={href}
            href={href}
            aria-current={paths.test(pathname) ? "page" : undefined}
            className="flex h-7 items-center gap-1.5 rounded-md px-2 text-sm font-medium text-muted hover:text-ink aria-[current]:bg-sunken aria-[current]:text-ink xl:px-2.5"
          >
            {label}
            {Boolean(waiting[href]) && (
              <span className="rounded-full bg-accent-soft px-1.5 text-xs text-accent tabular-nums max-sm:hidden">
                {waiting[href]}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <div className="-mr-2 ml-auto flex items-center">
        <Keyboard />
        {allows(role, "curator") && <Work />}
        <Button
          tone="quiet"
          small
          aria-label="Switch between light and dark"
          onClick={() => setTheme(resolvedTheme === "dark" ? "light" : "dark")}
        >
          <Sun className="size-3.5 not-in-[.dark]:hidden" />
          <Moon className="size-3.5 in-[.dark]:hidden" />
        </Button>
        <AccountMenu />
      </div>
    </header>
  );
}
