import { Pickaxe } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { api, useFormAction, usePolled } from "@/components/api";
import { jobState } from "@/components/platform/jobs/job-page";
import { Tag } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { DayInput, Form, Input, Tick } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { MineView } from "@/server/collect";
import { WELL_KNOWN_REPOSITORIES } from "@/server/collect/rules";
import { plural, visible } from "@/server/engine/base";
import { isActive } from "@/server/platform/rules";

function MineRow({ mine: { id, name, fixes, fixes_a_day, job } }: { mine: MineView }): ReactNode {
  return (
    <li>
      <Link href={`/discover/${id}`} className="flex items-center gap-3 px-4 py-2 text-sm hover:bg-sunken">
        <span className="min-w-0 flex-1 font-medium wrap-anywhere">{visible(name)}</span>
        {fixes_a_day > 0 && <Tag>Followed</Tag>}
        {job && job.state !== "done" ? (
          <Status state={jobState(job)} />
        ) : (
          <span className="whitespace-nowrap text-muted tabular-nums">{plural(fixes, "fix", "fixes")}</span>
        )}
      </Link>
    </li>
  );
}

export function Mines(): ReactNode {
  const { data: mines = [] } = usePolled(api.mining.list.queryOptions(), (all) =>
    all.some(({ job }) => isActive(job?.state)),
  );
  const [repository, setRepository] = useState("");
  const [since, setSince] = useState<string | null>(null);
  const [reproduce, setReproduce] = useState(false);
  const start = useFormAction(api.mining.start, { opens: ({ id }) => `/discover/${id}` });
  const suggested = WELL_KNOWN_REPOSITORIES.filter((known) => !mines.some(({ name }) => name.toLowerCase() === known));
  return (
    <Card title="Mine a repository" note="Its fixes become candidates from git alone, with no token and no model.">
      <Form className="space-y-3 p-4" onSend={() => start.mutate({ repository, since: since ?? undefined, reproduce })}>
        <div className="flex gap-2">
          <Input
            required
            label="Repository to mine"
            placeholder="A git URL, owner/name, or a folder's full path"
            value={repository}
            onValue={setRepository}
            className="flex-1"
          />
          <Button type="submit" tone="primary" icon={Pickaxe} busy={start.isPending}>
            Mine
          </Button>
        </div>
        <div className="flex flex-wrap items-center gap-x-6 gap-y-2 text-sm">
          <span className="flex items-center gap-2">
            Since <DayInput aria-label="Commits since" value={since} onChange={setSince} className="w-40" />
          </span>
          <Tick checked={reproduce} onChange={setReproduce}>
            Verify each fix, without triage
          </Tick>
        </div>
        <FormError error={start.error} />
        {suggested.length > 0 && (
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
            Well-known harnesses:
            {suggested.map((name) => (
              <button key={name} type="button" className="link" onClick={() => setRepository(name)}>
                {name}
              </button>
            ))}
          </div>
        )}
      </Form>
      {mines.length > 0 && (
        <List of={mines} aria-label="Mined repositories" className="max-h-72 overflow-y-auto border-t">
          {(mine) => <MineRow key={mine.id} mine={mine} />}
        </List>
      )}
    </Card>
  );
}
