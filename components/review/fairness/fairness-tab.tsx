import { Microscope, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { JobAction } from "@/components/platform/jobs/job-page";
import { Verifying } from "@/components/review/editing/history";
import { Key, Progress, TextLink } from "@/components/ui/bits";
import { ActionButton, Button } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { listSome, plural } from "@/server/engine/base";
import { neededText, unfairTests, weakIn } from "@/server/engine/task";
import { isActive } from "@/server/platform/rules";
import { costLabel } from "@/server/reproduce/rules";
import type { FairnessView, InstanceView } from "@/server/review";
import { Grid } from "./grid";
import { HardeningReport } from "./hardening";
import { type OpenRun, ownName, RunDialog, type ShownRun } from "./run-dialog";
import { StatementFaults, useFairness } from "./statement";
import { Unchecked } from "./unchecked";

type Props = { instance: InstanceView; fairness: FairnessView };

function Jobs({ jobs }: Pick<FairnessView, "jobs">): ReactNode {
  const active = jobs.filter(({ state }) => isActive(state));
  const first = active.find(({ state }) => state === "running") ?? active[0];
  return (
    <>
      {first && (
        <Notice tone="accent" action={<Progress value={first.progress} label={first.label} className="w-40" />}>
          <TextLink href={`/jobs/${first.id}`}>{first.label}</TextLink>: {first.step ?? "Waiting its turn"}
          {active.length > 1 && `, with ${plural(active.length - 1, "more job")} to come`}.
        </Notice>
      )}
      {jobs
        .filter(({ state }) => !isActive(state))
        .map((job) => (
          <Notice key={job.id} tone="warn" title={`${job.label} could not finish`} action={<JobAction job={job} />}>
            {job.error}
          </Notice>
        ))}
    </>
  );
}

function UnfairTests({
  instance,
  fairness: { unfair, blamed, probe, FAIL_TO_PASS },
  open,
}: Props & { open: OpenRun }): ReactNode {
  const { instance_id: id, is_current, needs_statement } = instance;
  const settle = useAction(api.fairness.settle);
  const tests = [...new Set([...unfairTests(unfair), ...blamed])];
  const isOffered = is_current && !settle.isPending;
  const mayLeaveOut = isOffered && FAIL_TO_PASS.some((test) => !tests.includes(test));
  const mayTell = isOffered && !needs_statement && unfair.length > 0;
  const tell = (): void => settle.mutate({ id, by: "interface" });
  const leaveOut = (): void => settle.mutate({ id, by: "leave-out" });
  useShortcut(
    { keys: "t", label: "Give what the tests need in the statement", group: "Fairness", enabled: mayTell },
    tell,
  );
  useShortcut({ keys: "l", label: "Leave the unfair tests out", group: "Fairness", enabled: mayLeaveOut }, leaveOut);
  return (
    <Notice tone="bad" title={`${plural(tests.length, "test needs", "tests need")} what the statement doesn't give`}>
      {unfair.map(({ need, tests: own }) => {
        const { kind, patch_blob, control } = need;
        const variant = probe?.variants.find((each) => each.patch_blob === patch_blob);
        const shown = { patch_blob, test: own[0] };
        return (
          <p key={patch_blob + own[0]} className="mt-1">
            The {kind} <code className="font-mono text-xs font-semibold">{neededText(need)}</code> is needed by{" "}
            {listSome(own.map((test) => `"${ownName(test)}"`))}.{" "}
            <button
              type="button"
              className="link"
              onClick={() => variant && open({ ...shown, title: variant.change, run: variant.run })}
            >
              It fails with another
            </button>
            , and{" "}
            <button
              type="button"
              className="link"
              onClick={() => open({ ...shown, title: "The run that passes", run: control })}
            >
              passes {kind === "message" ? "with just these words" : "when renamed too"}
            </button>
            .
          </p>
        );
      })}
      {blamed.length > 0 && (
        <p className="mt-1">
          A right fix fails {listSome(blamed.map((test) => `"${ownName(test)}"`))}. The reasons are under Hardening.
        </p>
      )}
      {is_current && (
        <div className="mt-2.5 flex flex-wrap gap-2">
          <Button small disabled={!mayTell} aria-keyshortcuts="t" onClick={tell}>
            Give it in the statement <Key>T</Key>
          </Button>
          <Button small disabled={!mayLeaveOut} aria-keyshortcuts="l" onClick={leaveOut}>
            Leave {tests.length > 1 ? "them" : "it"} out <Key>L</Key>
          </Button>
        </div>
      )}
    </Notice>
  );
}

function Summary({ instance, fairness }: Props): ReactNode {
  const { instance_id: id, is_current, needs_statement } = instance;
  const { figures, probe, jobs, has_model, spent } = fairness;
  const harden = useAction(api.fairness.harden);
  const isHardening =
    harden.isPending || jobs.some(({ kind, state }) => (kind === "solve" || kind === "harden") && isActive(state));
  const mayHarden = is_current && has_model && !needs_statement;
  useShortcut(
    { keys: "h", label: "Harden the tests with the model", group: "Fairness", enabled: mayHarden && !isHardening },
    () => harden.mutate({ id }),
  );
  const counts =
    figures &&
    ([
      ["Damaged variants caught", figures.damaged - figures.weak, figures.damaged],
      ["Wrong fixes rejected", figures.wrong - figures.wrong_passed, figures.wrong],
      ["Right fixes accepted", figures.right - figures.right_failed, figures.right],
    ] as const);
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <dl className="flex flex-wrap gap-x-7 gap-y-2">
        {counts?.map(([name, good, all]) => (
          <div key={name}>
            <dt className="text-xs text-muted">{name}</dt>
            <dd className={all > 0 ? "font-semibold tabular-nums" : "text-muted"}>
              {all > 0 ? `${good} of ${all}` : "None tried"}
            </dd>
          </div>
        ))}
        {spent.calls > 0 && (
          <div>
            <dt className="text-xs text-muted">{plural(spent.calls, "model call")}</dt>
            <dd className="tabular-nums">{`${spent.tokens.toLocaleString("en")} tokens, ${costLabel(spent)}`}</dd>
          </div>
        )}
      </dl>
      <div className="flex flex-wrap gap-2">
        {is_current && probe?.complete === false && (
          <ActionButton
            small
            action={api.fairness.probe}
            input={{ id }}
            icon={Microscope}
            title="It stopped at its limit of time"
          >
            Go on probing
          </ActionButton>
        )}
        {mayHarden && (
          <Button
            small
            icon={ShieldCheck}
            busy={isHardening}
            aria-keyshortcuts="h"
            onClick={() => harden.mutate({ id })}
          >
            Harden <Key>H</Key>
          </Button>
        )}
      </div>
    </div>
  );
}

function Findings({ instance, fairness }: Props): ReactNode {
  const [shown, open] = useState<ShownRun | null>(null);
  const { probe, required, jobs, unfair, blamed, has_model } = fairness;
  const gold = instance.content.gold_patch_blob;
  const weak = probe ? weakIn(probe, { failToPass: required, passToPass: [] }) : [];
  const probing = (
    <ActionButton tone="primary" action={api.fairness.probe} input={{ id: instance.instance_id }}>
      Probe
    </ActionButton>
  );
  return (
    <div className="space-y-3">
      {(probe || has_model) && <Summary instance={instance} fairness={fairness} />}
      <Jobs jobs={jobs} />
      {unfair.length + blamed.length > 0 && <UnfairTests instance={instance} fairness={fairness} open={open} />}
      <StatementFaults instance={instance} fairness={fairness} />
      {!probe && !jobs.some(({ kind }) => kind === "probe") && (
        <Empty icon={Microscope} title="Not probed yet" action={instance.is_current && probing}>
          Probing runs damaged and harmless variants of the gold patch, to find tests that are too weak or too strict.
          It needs no model.
        </Empty>
      )}
      {probe && (
        <>
          {probe.unparsed.length > 0 && (
            <Notice tone="muted">
              These were too much to parse, so their changes were only left out: {listSome(probe.unparsed)}.
            </Notice>
          )}
          <section aria-label="Unchecked lines" className="space-y-2">
            <p className="text-sm text-muted">
              {weak.length > 0
                ? "The gold patch, with each spoilt version that still passes under its line."
                : "The gold patch. No spoilt version of it passes."}
              {weak.length > 0 && !has_model && " Add a test for each that matters."} From{" "}
              <TextLink href={`/jobs/${probe.job_id}`}>job {probe.job_id}</TextLink>.
            </p>
            <Unchecked
              gold={gold}
              weak={weak}
              hasSuite={instance.verification?.suite?.parts.length !== 0}
              open={open}
            />
          </section>
          <Grid fairness={{ ...fairness, probe }} gold={gold} open={open} />
        </>
      )}
      <HardeningReport fairness={fairness} gold={gold} open={open} />
      {shown && <RunDialog shown={shown} onClose={() => open(null)} />}
    </div>
  );
}

export function FairnessTab({ instance }: { instance: InstanceView }): ReactNode {
  const query = useFairness(instance);
  const { verified, job } = instance;
  if (!verified && job && isActive(job.state)) return <Verifying job={job} />;
  if (!verified) return <Notice tone="muted">Only a version that is verified here can be probed.</Notice>;
  return <Loaded query={query}>{(fairness) => <Findings instance={instance} fairness={fairness} />}</Loaded>;
}
