import clsx from "clsx";
import {
  BadgeCheck,
  Ban,
  Bug,
  BugOff,
  Check,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleSlash,
  CircleX,
  Dices,
  FileX,
  LoaderCircle,
  type LucideIcon,
  MemoryStick,
  Scale,
  ShieldAlert,
  Split,
  TimerOff,
  TriangleAlert,
  Unlink,
} from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

export const TONE_TEXT = {
  good: "text-good",
  bad: "text-bad",
  warn: "text-warn",
  accent: "text-accent",
  muted: "text-muted",
};
export type Tone = keyof typeof TONE_TEXT;

const COULD_NOT_RUN = ["Could not run", TriangleAlert, "warn"] as const;

/** Every state in the product, as a word, an icon and a colour, so that none depends on colour alone. */
const STATES = {
  queued: ["Queued", CircleDashed, "muted"],
  running: ["Running", LoaderCircle, "accent"],
  working: ["Working", LoaderCircle, "accent"],
  idle: ["Idle", CircleCheck, "good"],
  hindered: ["Hindered", TriangleAlert, "warn"],
  lost: ["Lost", Unlink, "warn"],
  no_worker: ["No worker can", TriangleAlert, "warn"],
  grading: ["Grading", LoaderCircle, "accent"],
  done: ["Finished", Check, "muted"],
  graded: ["Graded", CircleCheck, "good"],
  built: ["Built", CircleCheck, "good"],
  cancelled: ["Cancelled", Ban, "muted"],
  error: COULD_NOT_RUN,
  could_not_run: COULD_NOT_RUN,
  verified: ["Verified", CircleCheck, "good"],
  not_reproduced: ["Not reproduced", CircleSlash, "bad"],
  imported: ["Not verified here", CircleDashed, "muted"],
  disputed: ["Disputed", Scale, "warn"],
  approved: ["Approved", BadgeCheck, "accent"],
  rejected: ["Rejected", Ban, "muted"],
  resolved: ["Resolved", CircleCheck, "good"],
  tests_failed: ["Tests failed", CircleX, "bad"],
  broke_other_tests: ["Broke other tests", Unlink, "bad"],
  no_patch: ["No patch", CircleMinus, "muted"],
  did_not_apply: ["Did not apply", FileX, "bad"],
  timed_out: ["Timed out", TimerOff, "bad"],
  out_of_memory: ["Out of memory", MemoryStick, "bad"],
  tampered: ["Tampered", ShieldAlert, "bad"],
  no_prediction: ["Missing", CircleHelp, "muted"],
  stopped: ["Stopped", Ban, "muted"],
  finished: ["Finished", Check, "muted"],
  step_limit: ["Out of steps", TimerOff, "warn"],
  time_limit: ["Out of time", TimerOff, "warn"],
  spending_limit: ["Out of budget", TimerOff, "warn"],
  crashed: ["Crashed", CircleX, "bad"],
  promoted: ["Promoted", BadgeCheck, "good"],
  inconclusive: ["Inconclusive", CircleHelp, "warn"],
  nothing_better: ["Nothing better", CircleMinus, "muted"],
  rolled_back: ["Rolled back", Ban, "muted"],
  better: ["Better", CircleCheck, "good"],
  worse: ["Worse", CircleX, "bad"],
  unclear: ["Could be chance", Dices, "muted"],
  unresolved: ["Unresolved", CircleX, "bad"],
  reported_error: ["Error", TriangleAlert, "warn"],
  correct: ["Correct", BadgeCheck, "good"],
  incorrect: ["Incorrect", CircleX, "bad"],
  pending: ["Pending", CircleDashed, "muted"],
  passed: ["Passed", CircleCheck, "good"],
  failed: ["Failed", CircleX, "bad"],
  skipped: ["Skipped", CircleMinus, "muted"],
  paused: ["Paused", CirclePause, "warn"],
  new: ["New", CircleDashed, "muted"],
  found: ["Being checked", CircleDashed, "muted"],
  awaiting_judge: ["Awaits the judge", CircleDashed, "muted"],
  kept: ["Kept", CircleCheck, "good"],
  dropped: ["Dropped", Ban, "muted"],
  unusable: ["Unusable", Ban, "muted"],
  unjudged: ["Unjudged", CircleDashed, "muted"],
  harness_bug: ["Harness bug", Bug, "accent"],
  not_harness_bug: ["Not a harness bug", BugOff, "muted"],
  split: ["Split votes", Split, "warn"],
  audited: ["Rejection to audit", Dices, "muted"],
  no_source: ["No source", FileX, "warn"],
  answered: ["Answered", CircleCheck, "good"],
  empty: ["Empty", CircleX, "bad"],
  cut_off: ["Cut off", CircleX, "bad"],
  declined: ["Declined", Ban, "bad"],
  prompt_cut: ["Prompt cut", CircleX, "bad"],
  malformed: ["Malformed", CircleX, "bad"],
  refused: ["Refused", Ban, "bad"],
  unreachable: ["Unavailable", TriangleAlert, "warn"],
  delivered: ["Delivered", CircleCheck, "good"],
  retrying: ["Retrying", TriangleAlert, "warn"],
  healthy: ["Healthy", CircleCheck, "good"],
  flaky: ["Flaky", Dices, "warn"],
  suspect: ["Suspect", TriangleAlert, "warn"],
  rotten: ["Rotten", CircleX, "bad"],
  unchecked: ["Not checked yet", CircleDashed, "muted"],
  open: ["Open", TriangleAlert, "warn"],
  recovered: ["Recovered", CircleCheck, "good"],
  withdrawn: ["Withdrawn", Ban, "muted"],
  clear: ["No bug is back", CircleCheck, "good"],
  incomplete: ["Partly checked", TriangleAlert, "warn"],
  bug_back: ["Bug is back", Bug, "bad"],
  still_fixed: ["Still fixed", CircleCheck, "good"],
  no_longer_runs: ["No longer runs", Unlink, "warn"],
  missing: ["Not reported", CircleHelp, "warn"],
} as const satisfies Record<string, readonly [string, LucideIcon, Tone]>;

export type State = keyof typeof STATES;

export const stateWord = (state: State): string => STATES[state][0];
export const stateTone = (state: State): Tone => STATES[state][2];

export function StatusIcon({ state, label }: { state: State; label?: string }): ReactNode {
  const [, Icon, tone] = STATES[state];
  return (
    <Icon
      className={clsx("size-4 shrink-0", TONE_TEXT[tone], Icon === LoaderCircle && "motion-safe:animate-spin")}
      {...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true })}
    />
  );
}

/** The children, if any, take the place of its word. */
export function Status({ state, children = stateWord(state) }: { state: State; children?: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex items-center gap-1.5 align-top text-sm font-medium whitespace-nowrap",
        TONE_TEXT[stateTone(state)],
      )}
    >
      <StatusIcon state={state} />
      {children}
    </span>
  );
}

/** A state that leads to its evidence. */
export function StatusLink({ state, className, ...link }: ComponentProps<typeof Link> & { state: State }): ReactNode {
  const look = clsx("[&>span]:underline [&>span]:decoration-current/35 [&>span]:underline-offset-2", className);
  return (
    <Link prefetch={false} className={look} {...link}>
      <Status state={state} />
    </Link>
  );
}
