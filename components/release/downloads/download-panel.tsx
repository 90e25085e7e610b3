import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileArchive, FileText, ListFilter } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { api, explain, isRefusal } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { CopyButton } from "@/components/ui/bits";
import { Button, DownloadLink } from "@/components/ui/button";
import { Segmented, SplitPicker, Tick } from "@/components/ui/form";
import { Notice, Skeleton } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { highlight } from "@/components/viewers/highlight";
import { plural } from "@/server/engine/base";
import { type Split, splitSchema } from "@/server/platform/rules";
import type { DownloadView } from "@/server/release";
import {
  type DownloadRequest,
  datasetsSnippet,
  downloadRequestSchema,
  type ExportFormat,
  miniSweAgentSnippet,
  swebenchSnippet,
} from "@/server/release/rules";
import { type Choice, DownloadFilters, NO_FILTERS, requestOf, useChoice } from "./filters";

function sizeOf(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function Fact({ name, what, text }: { name: string; what: string; text: string }): ReactNode {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className="flex min-w-0 items-center gap-1">
        <span className="min-w-0 flex-1 font-mono break-all">{text}</span>
        <CopyButton text={text} what={what} />
      </dd>
    </>
  );
}

function DownloadFile({ file, split }: { file: DownloadView; split: Split | null }): ReactNode {
  const { file_name, instances, withheld, bytes, path, sha256 } = file;
  const Icon = file_name.endsWith(".tar.gz") ? FileArchive : FileText;
  const answers = withheld === 0 ? "with answers" : withheld === instances ? "no answers" : `${withheld} sealed`;
  return (
    <>
      <div className="flex flex-wrap items-center gap-3">
        <Icon className="size-5 shrink-0 text-muted" />
        <div className="min-w-0 flex-1 basis-48">
          <p className="text-sm font-medium wrap-anywhere">{file_name}</p>
          <p role="status" className="text-xs text-muted tabular-nums">
            {plural(instances, "instance")} · {sizeOf(bytes)} · {answers}
          </p>
        </div>
        <DownloadLink
          tone="primary"
          href={path}
          aria-label={`Download the ${split ? `${split} split` : "whole release"}`}
        >
          Download
        </DownloadLink>
      </div>
      <dl className="mt-2 grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-3 text-xs max-sm:gap-y-2">
        <Fact name="URL" what="the URL" text={window.location.origin + path} />
        <Fact name="SHA-256" what="the checksum" text={sha256} />
      </dl>
    </>
  );
}

const TOOLS = { datasets: "datasets", swebench: "SWE-bench", mini: "mini-swe-agent" };
const TOOL = parseAsStringLiteral(Object.keys(TOOLS) as (keyof typeof TOOLS)[]).withDefault("datasets");

const SNIPPETS = {
  datasets: [datasetsSnippet, "python", "Loads these instances in Python, by split."],
  swebench: [swebenchSnippet, "bash", "Builds the images, and grades your preds.json with SWE-bench's own harness."],
  mini: [miniSweAgentSnippet, "bash", "Runs the agent on the agent-safe rows, and writes preds.json. Set MODEL first."],
} as const;

function Snippets({ request, file }: { request: DownloadRequest; file: DownloadView }): ReactNode {
  const [tool, setTool] = useQueryState("tool", TOOL);
  const [render, language, purpose] = SNIPPETS[tool];
  const splits = splitSchema.options.filter((split) => {
    const { instances, sealed } = file.splits[split];
    return instances > 0 && (tool !== "swebench" || sealed === 0);
  });
  const text = splits.length > 0 && render({ bench: file.bench, origin: window.location.origin, request, splits });
  return (
    <div className="space-y-2 border-t p-4">
      <div className="flex items-center justify-between gap-2">
        <Segmented label="Tool" value={tool} options={TOOLS} onChange={(chosen) => setTool(chosen)} />
        {text && <CopyButton text={text} what={`the ${TOOLS[tool]} snippet`} />}
      </div>
      <p className="text-xs text-muted">
        {text ? purpose : "Sealed instances come with no tests, so submit your predictions here to have them graded."}
      </p>
      {text && (
        <pre className="rounded-md border bg-sunken p-3 font-mono text-xs leading-5 whitespace-pre-wrap wrap-anywhere">
          {highlight(text, language)}
        </pre>
      )}
    </div>
  );
}

const FORMATS: Record<ExportFormat, string> = {
  jsonl: "JSONL",
  parquet: "Parquet",
  swebench: "SWE-bench",
  harbor: "Harbor",
};

const PURPOSES: Record<ExportFormat, string> = {
  jsonl: "A line an instance, with SWE-bench's columns.",
  parquet: "SWE-bench's columns, typed and compressed.",
  swebench: "A task repository, from which SWE-bench builds the images.",
  harbor: "A folder a task, each with its environment.",
};

const countFilters = (choice: Choice): number =>
  Object.keys(NO_FILTERS).filter((filter) => choice[filter as keyof Choice]).length;

interface SwitchProps {
  name: "agent_safe" | "card";
  label: string;
  children: string;
}

function Switch({ name, label, children }: SwitchProps): ReactNode {
  const [choice, choose] = useChoice();
  return (
    <Tick checked={choice[name]} onChange={(isOn) => choose({ [name]: isOn })}>
      <span>
        <span className="font-medium">{label}</span> <span className="text-muted">{children}</span>
      </span>
    </Tick>
  );
}

function Result({ name }: { name: string }): ReactNode {
  const [choice, choose] = useChoice();
  const isCurator = useMay("curator");
  const input = requestOf(name, choice);
  const query = useQuery(api.releases.describeExport.queryOptions({ input, placeholderData: keepPreviousData }));
  const { data: file, error, isPlaceholderData } = query;
  const isFiltered = countFilters(choice) > 0;
  const clear = isFiltered && (
    <Button small onClick={() => choose(NO_FILTERS)}>
      Clear the filters
    </Button>
  );
  const framed = (content: ReactNode): ReactNode => <div className="border-t p-4">{content}</div>;

  if (error) {
    const retry = (
      <Button small onClick={() => query.refetch()}>
        Try again
      </Button>
    );
    return framed(
      <Notice tone="warn" action={isRefusal(error) ? clear : retry}>
        {explain(error)}
      </Notice>,
    );
  }
  if (!file) return <Skeleton />;
  if (file.instances === 0) {
    const cause = isFiltered
      ? "No instance matches all of these."
      : "This split is empty, because the release has one repository.";
    return framed(
      <Notice tone="muted" action={clear}>
        {cause}
      </Notice>,
    );
  }
  const request = downloadRequestSchema.safeParse(input).data;
  return (
    <div inert={isPlaceholderData} className={clsx("transition-opacity", isPlaceholderData && "opacity-50")}>
      {framed(
        <>
          <DownloadFile file={file} split={choice.split} />
          {isCurator && file.splits.test.sealed > file.withheld && (
            <p className="mt-2 text-xs text-warn">
              This file holds sealed answers. Without a curator's token, the URL gives those rows in agent-safe form.
            </p>
          )}
        </>,
      )}
      {request && <Snippets request={request} file={file} />}
    </div>
  );
}

export function DownloadPanel({ name }: { name: string }): ReactNode {
  const [choice, choose] = useChoice();
  const filters = countFilters(choice);
  const [showsFilters, showFilters] = useState(filters > 0);
  return (
    <Card title="Download" note={PURPOSES[choice.format]}>
      <div className="space-y-3 p-4">
        <div className="flex flex-wrap items-center gap-2">
          <Segmented label="Format" value={choice.format} options={FORMATS} onChange={(format) => choose({ format })} />
          <SplitPicker all="Both splits" split={choice.split} onChange={(split) => choose({ split })} />
          <Button icon={ListFilter} aria-expanded={showsFilters} onClick={() => showFilters(!showsFilters)}>
            Filters{filters > 0 && ` (${filters})`}
          </Button>
        </div>
        {showsFilters && <DownloadFilters name={name} />}
        <Switch name="agent_safe" label="Agent-safe">
          leaves out the fixes, the tests and all that tells of them.
        </Switch>
        {choice.format === "parquet" && (
          <Switch name="card" label="With a dataset card">
            as a folder in Hugging Face's layout.
          </Switch>
        )}
      </div>
      <Result name={name} />
    </Card>
  );
}
