import { Plus, X } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { jobState } from "@/components/platform/jobs/job-page";
import { Tag, When } from "@/components/ui/bits";
import { ActionButton, Button } from "@/components/ui/button";
import { Form, Input, Select } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import type { DiscoveryView } from "@/server/collect";
import { SUGGESTED_SEARCHES } from "@/server/collect/rules";

const KINDS = { search: "Search", list: "Curated list", repository: "Repository", archive: "GH Archive" };

const HELP = {
  search: [
    "topic:ai-agents language:python",
    "A GitHub repository search. It goes on past GitHub's cap of 1,000 results.",
  ],
  list: [
    "github.com/owner/awesome-agents",
    "A repository whose README links to projects, or one Markdown file on GitHub.",
  ],
  repository: ["owner/name", "It is kept, whatever the rules and the judge would say."],
  archive: [
    "https://data.gharchive.org",
    "A base address to follow hour by hour, or the address or full path of one .json.gz.",
  ],
};

function SourceRow({ source }: { source: DiscoveryView["sources"][number] }): ReactNode {
  const { id, kind, value, read_at, job } = source;
  return (
    <li className="flex items-center gap-3 py-1.5 pr-2 pl-4 text-sm">
      <span className="w-20 shrink-0 max-sm:hidden">
        <Tag>{KINDS[kind]}</Tag>
      </span>
      <span className="min-w-0 flex-1 font-mono text-xs wrap-anywhere">{value}</span>
      {job && (
        <Link href={`/jobs/${job.id}`} className="text-muted hover:underline">
          {job.state === "done" && read_at ? <When at={read_at} /> : <Status state={jobState(job)} />}
        </Link>
      )}
      <ActionButton
        action={api.discovery.removeSource}
        input={{ id }}
        tone="quiet"
        small
        icon={X}
        aria-label={`Remove ${value}`}
      />
    </li>
  );
}

export function Sources({ sources }: Pick<DiscoveryView, "sources">): ReactNode {
  const [kind, setKind] = useState<keyof typeof KINDS>("search");
  const [value, setValue] = useState("");
  const add = useFormAction(api.discovery.addSource);
  const [placeholder, hint] = HELP[kind];
  return (
    <Card title="Sources">
      {sources.length > 0 ? (
        <List of={sources} className="max-h-72 overflow-y-auto border-b">
          {(source) => <SourceRow key={source.id} source={source} />}
        </List>
      ) : (
        <div className="flex flex-wrap items-center gap-2 border-b px-4 py-3 text-sm text-muted">
          None yet. Start with a search:
          {SUGGESTED_SEARCHES.map((query) => (
            <Button key={query} small icon={Plus} onClick={() => add.mutate({ kind: "search", value: query })}>
              {query}
            </Button>
          ))}
        </div>
      )}
      <Form
        className="space-y-2 p-4"
        onSend={() =>
          add.mutate({ kind, value }, { onSuccess: () => setValue((typed) => (typed === value ? "" : typed)) })
        }
      >
        <div className="flex gap-2 max-sm:flex-wrap">
          <Select
            label="Kind of source"
            value={kind}
            options={KINDS}
            onChange={(chosen) => setKind(chosen ?? kind)}
            className="shrink-0 sm:w-32"
          />
          <Input
            required
            label="Source"
            placeholder={placeholder}
            value={value}
            onValue={setValue}
            className="flex-1"
          />
          <Button type="submit" icon={Plus} busy={add.isPending}>
            Add
          </Button>
        </div>
        <p className="text-xs text-muted">{hint}</p>
        <FormError error={add.error} />
      </Form>
    </Card>
  );
}
