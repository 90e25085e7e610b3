"use client";

import { useQuery } from "@tanstack/react-query";
import { FlaskConical, Pencil } from "lucide-react";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api";
import { TextLink, When } from "@/components/ui/bits";
import { Button, ButtonLink, DownloadLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Loaded, LoadedPage } from "@/components/ui/notice";
import { Card, List, PageHeader } from "@/components/ui/page";
import { Diff } from "@/components/viewers/diff";
import { Markdown } from "@/components/viewers/markdown";
import { plural, visible } from "@/server/engine/base";
import type { SkillView } from "@/server/lab";
import type { Lesson } from "@/server/lab/rules";
import { SkillEditor } from "./skills-page";

const CHOICE = { version: parseAsInteger, from: parseAsString };

function Evidence({ title, instances, failures }: Lesson): ReactNode {
  return (
    <li className="space-y-1 px-4 py-2.5 wrap-anywhere">
      <p className="font-medium">{visible(title)}</p>
      {instances.length === 0 && <p className="text-muted">A curator wrote it, and no instance is on record.</p>}
      {instances.map((id) => {
        const failure = failures.find(({ instance_id }) => instance_id === id);
        return (
          <p key={id} className="flex flex-wrap justify-between gap-x-3">
            <TextLink prefetch={false} href={`/instances/${id}`}>
              {id}
            </TextLink>
            {failure && (
              <TextLink prefetch={false} href={`/predictions/${failure.prediction_id}`}>
                A failed run
              </TextLink>
            )}
          </p>
        );
      })}
    </li>
  );
}

function Origin({ skill: { source, author, created_at } }: { skill: SkillView }): ReactNode {
  return (
    <>
      {source ? (
        <TextLink href={`/calls/${source.call_id}`}>
          Distilled from {plural(source.cases, `${source.component ?? "train"} instance`)} of {source.release}
        </TextLink>
      ) : (
        `Saved by ${author}`
      )}{" "}
      · <When at={created_at} />
    </>
  );
}

function Changes({ from, id }: { from: string; id: string }): ReactNode {
  const query = useQuery(api.skills.compare.queryOptions({ input: { id, from } }));
  const same = <p className="rounded-lg border bg-panel p-4 text-sm text-muted">They are the same.</p>;
  return <Loaded query={query}>{({ patch }) => (patch ? <Diff patch={patch} /> : same)}</Loaded>;
}

function Skill({ skill }: { skill: SkillView }): ReactNode {
  const { name, version, versions, description, text, lessons } = skill;
  const [{ from }, choose] = useQueryStates(CHOICE);
  const [isEditing, setEditing] = useState(false);
  const others = useQuery(api.skills.list.queryOptions()).data?.skills.filter((other) => other.name !== name) ?? [];
  const id = `${name}@${version}`;
  const comparable = Object.fromEntries([
    ...versions
      .filter((each) => each.version !== version)
      .map((each) => [`${name}@${each.version}`, `Against version ${each.version}`]),
    ...others.map((other) => [other.name, `Against ${other.name}`]),
  ]);
  const actions = (
    <>
      <Button icon={Pencil} disabled={isEditing} onClick={() => setEditing(true)}>
        Edit
      </Button>
      <DownloadLink href={`/api/v1/skills/${id}/file`}>SKILL.md</DownloadLink>
      <ButtonLink tone="primary" icon={FlaskConical} href={`/agents/experiments/new?skill=${id}`}>
        Try it in an experiment
      </ButtonLink>
    </>
  );
  const pickers = (
    <>
      <Select
        label="Version"
        className="w-auto"
        value={String(version)}
        options={Object.fromEntries(versions.map((each) => [each.version, `Version ${each.version}`]))}
        onChange={(chosen) => choose({ version: Number(chosen), from: null })}
      />
      {Object.keys(comparable).length > 0 && (
        <Select
          label="Compare with"
          none="Compare with…"
          className="w-auto"
          value={from}
          options={comparable}
          onChange={(chosen) => choose({ from: chosen })}
        />
      )}
    </>
  );
  function showSaved(): void {
    setEditing(false);
    void choose({ version: null, from: id });
  }
  return (
    <>
      <PageHeader title={name} back={{ href: "/agents/skills", label: "Skills" }} actions={actions}>
        <Origin skill={skill} />
      </PageHeader>
      {from && !isEditing && <Changes from={from} id={id} />}
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <Card title="The skill" actions={!isEditing && pickers}>
          {isEditing ? (
            <SkillEditor from={skill} onSaved={showSaved} onCancel={() => setEditing(false)} />
          ) : (
            <div className="space-y-4 p-4">
              <p className="text-muted wrap-anywhere">{visible(description)}</p>
              <Markdown>{text.replace(/^.*?\n---[ \t]*\n/s, "")}</Markdown>
            </div>
          )}
        </Card>
        <Card title="Behind each lesson" note="These links are not in the file, so an agent never sees them.">
          <List of={[...lessons.entries()]} className="text-sm">
            {([position, lesson]) => <Evidence key={position} {...lesson} />}
          </List>
        </Card>
      </div>
    </>
  );
}

export function SkillPage({ name }: { name: string }): ReactNode {
  const [{ version }] = useQueryStates(CHOICE);
  const query = useQuery(api.skills.get.queryOptions({ input: { id: version ? `${name}@${version}` : name } }));
  return <LoadedPage query={query}>{(skill) => <Skill skill={skill} />}</LoadedPage>;
}
