"use client";

import { BookOpen, Plus } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useContext, useState } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { AgentsFrame, WithReleases } from "@/components/lab/agents/parts";
import { FirstMe } from "@/components/platform/accounts/me";
import { JobAction, jobState } from "@/components/platform/jobs/job-page";
import { When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { LoadFile } from "@/components/ui/field";
import { ChoiceField, Form, TextArea, TextField } from "@/components/ui/form";
import { FormError, Loaded, Notice } from "@/components/ui/notice";
import { Card, Empty, List } from "@/components/ui/page";
import { stateTone, stateWord } from "@/components/ui/status";
import { useKept } from "@/components/ui/use-kept";
import { LIMITS, plural, visible } from "@/server/engine/base";
import { type Component, componentSchema } from "@/server/engine/task";
import type { DistillationView, SkillSummary, SkillView } from "@/server/lab";
import type { ReleaseSummary } from "@/server/release";

const BLANK = "---\nname: \ndescription: \n---\n\n## ";

interface SkillEditorProps {
  from?: SkillView;
  onSaved(skill: SkillView): void;
  onCancel(): void;
}

export function SkillEditor({ from, onSaved, onCancel }: SkillEditorProps): ReactNode {
  const [after] = useState(from?.versions[0]?.version ?? 0);
  const key = `skill:${useContext(FirstMe).actor}:${from?.name ?? ""}:${after}`;
  const { value: text, set, forget } = useKept(key, from?.text ?? BLANK);
  const setText = (next: string): void => set(() => next);
  const save = useFormAction(api.skills.save, {
    onSuccess(skill) {
      forget();
      onSaved(skill);
    },
  });
  function cancel(): void {
    forget();
    onCancel();
  }
  return (
    <Form className="space-y-4 p-4" onSend={() => save.mutate({ text, after, from: from?.name })}>
      <TextArea
        label="SKILL.md"
        hint="Each ## heading is a lesson, which keeps its instances for as long as it keeps its heading."
        action={<LoadFile what="skill" limit={LIMITS.skillBytes} onLoad={setText} />}
        rows={20}
        value={text}
        onValue={setText}
      />
      <FormError error={save.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" tone="primary" busy={save.isPending}>
          Save as a new version
        </Button>
      </div>
    </Form>
  );
}

function DistilForm({ releases }: { releases: readonly ReleaseSummary[] }): ReactNode {
  const [release, setRelease] = useState(releases[0]?.name ?? "");
  const [component, setComponent] = useState<Component | "">("");
  const distil = useFormAction(api.skills.distil);
  function submit(field: (name: string) => string): void {
    const name = field("name").trim() || undefined;
    distil.mutate({ release, component: component || undefined, name });
  }
  return (
    <Form className="space-y-4 p-4" onSend={submit}>
      <div className="grid items-end gap-4 sm:grid-cols-[1fr_1fr_1fr_auto]">
        <ChoiceField label="Release" value={release} options={releases.map(({ name }) => name)} onChange={setRelease} />
        <ChoiceField<Component | "">
          label="Component"
          value={component}
          options={[["", "All of them"], ...componentSchema.options]}
          onChange={setComponent}
        />
        <TextField label="Name" optional name="name" placeholder={`${component || "harness"}-repair`} />
        <Button type="submit" tone="primary" busy={distil.isPending}>
          Distil
        </Button>
      </div>
      <FormError error={distil.error} />
    </Form>
  );
}

function Distilling({ name, job }: DistillationView): ReactNode {
  const actions = (
    <>
      <JobAction job={job} />
      <ButtonLink small href={`/jobs/${job.id}`}>
        Log and calls
      </ButtonLink>
    </>
  );
  return (
    <Notice
      tone={stateTone(jobState(job))}
      title={`Distilling ${name}: ${stateWord(jobState(job)).toLowerCase()}`}
      action={actions}
    >
      {visible(job.error ?? job.step ?? "")}
    </Notice>
  );
}

function Skills({ skills }: { skills: readonly SkillSummary[] }): ReactNode {
  if (skills.length === 0) {
    return (
      <Empty icon={BookOpen} title="There is no skill yet">
        Distil one above, and then measure it in an experiment.
      </Empty>
    );
  }
  return (
    <List of={skills} className="text-sm">
      {({ name, version, description, lessons, created_at }) => (
        <li key={name} className="relative flex flex-wrap justify-between gap-x-6 px-4 py-2.5 hover:bg-sunken">
          <p className="min-w-0 flex-1 basis-72 wrap-anywhere">
            <Link href={`/agents/skills/${name}`} className="block font-medium after:absolute after:inset-0">
              {name}
            </Link>
            <span className="line-clamp-2 text-muted">{visible(description)}</span>
          </p>
          <p className="text-muted">
            {plural(lessons, "lesson")} · version {version} · <When at={created_at} />
          </p>
        </li>
      )}
    </List>
  );
}

export function SkillsPage(): ReactNode {
  const router = useRouter();
  const [isWriting, setWriting] = useState(false);
  const query = usePolled(api.skills.list.queryOptions(), ({ distilling }) => distilling.length > 0);
  const write = (
    <Button small icon={Plus} onClick={() => setWriting(true)}>
      Write or load one
    </Button>
  );
  return (
    <AgentsFrame about="A skill is advice for an agent, drawn from real fixes. Whether it helps is for an experiment to say.">
      <Card title="Distil a skill" note="The model reads the train split alone: its issues, fixes and failed runs.">
        <WithReleases>{(releases) => <DistilForm releases={releases} />}</WithReleases>
      </Card>
      {query.data?.distilling.map((each) => (
        <Distilling key={each.id} {...each} />
      ))}
      <Card title="Skills" actions={!isWriting && write}>
        {isWriting ? (
          <SkillEditor
            onSaved={({ name }) => router.push(`/agents/skills/${name}`)}
            onCancel={() => setWriting(false)}
          />
        ) : (
          <Loaded query={query}>{({ skills }) => <Skills skills={skills} />}</Loaded>
        )}
      </Card>
    </AgentsFrame>
  );
}
