"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, blobUrl } from "@/components/api";
import { CopyButton, Facts, seconds, TextLink, When } from "@/components/ui/bits";
import { DownloadLink } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { PageFrame, PageHeader } from "@/components/ui/page";
import { type State, Status } from "@/components/ui/status";
import { DataTable } from "@/components/ui/table";
import { Code } from "@/components/viewers/code";
import { Viewer } from "@/components/viewers/line";
import { dollars } from "@/server/engine/base";
import type { CallSummary, CallView } from "@/server/platform";

const ROLES = new Map(
  Object.entries({ system: "Instructions", user: "Message", assistant: "An earlier reply", tool: "A tool's result" }),
);

const callState = ({ outcome }: CallSummary): State => (outcome === "ok" ? "answered" : outcome);

const costText = ({ cost_usd }: CallSummary): string => (cost_usd === null ? "Unknown" : dollars(cost_usd));

function tokensText({ input_tokens, output_tokens }: CallSummary): string {
  if (input_tokens === null || output_tokens === null) return "Unknown";
  return `${input_tokens.toLocaleString("en")} in, ${output_tokens.toLocaleString("en")} out`;
}

function Text({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <Viewer title={title} actions={<CopyButton text={text} what={title.toLowerCase()} />}>
      <Code label={title} text={text} />
    </Viewer>
  );
}

function Call({ call }: { call: CallView }): ReactNode {
  const { model, model_asked, job_id, response_blob } = call;
  return (
    <div className="space-y-3">
      {call.error && <Notice tone="warn">{call.error}</Notice>}
      <div className="flex flex-wrap items-start justify-between gap-4 rounded-lg border bg-panel p-4">
        <Facts
          facts={{
            Outcome: <Status state={callState(call)} />,
            "Answered by": model ?? (call.reply !== null && "The reply names no model"),
            "Asked for": model !== model_asked && model_asked,
            Endpoint: <span className="font-mono text-xs">{call.endpoint}</span>,
            Prompt: call.prompt_version,
            Tokens: tokensText(call),
            Cost: costText(call),
            Sent: (
              <>
                <When at={call.created_at} />, and took {seconds(call.duration_ms)}
              </>
            ),
            Job: job_id && <TextLink href={`/jobs/${job_id}`}>{job_id}</TextLink>,
          }}
        />
        <div className="flex gap-2">
          <DownloadLink small href={blobUrl(call.request_blob, `call-${call.id}-request.json`)}>
            Request
          </DownloadLink>
          {response_blob && (
            <DownloadLink small href={blobUrl(response_blob, `call-${call.id}-response.json`)}>
              Response
            </DownloadLink>
          )}
        </div>
      </div>
      {[...call.messages.entries()].map(([position, { role, content }]) => (
        <Text
          key={position}
          title={
            position > 1 && role === "user" && call.prompt_version !== "agent"
              ? "Correction"
              : (ROLES.get(role) ?? "Message")
          }
          text={content}
        />
      ))}
      {call.reply && <Text title="Reply" text={call.reply} />}
    </div>
  );
}

/** The exact prompt and reply of one call. */
export function StoredCall({ id }: { id: number }): ReactNode {
  const query = useQuery(api.model.call.queryOptions({ input: { id }, staleTime: "static" }));
  return <Loaded query={query}>{(call) => <Call call={call} />}</Loaded>;
}

export function CallTable({ calls }: { calls: readonly CallSummary[] }): ReactNode {
  return (
    <DataTable rows={calls} rowClass="whitespace-nowrap">
      {(column) => [
        column("Call", "", (call) => (
          <TextLink href={`/calls/${call.id}`} className="tabular-nums" aria-label={`Call ${call.id}`}>
            {call.id}
          </TextLink>
        )),
        column("Outcome", "", (call) => <Status state={callState(call)} />),
        column("Prompt", "", (call) => call.prompt_version),
        column("Answered by", "max-w-56 truncate", (call) => call.model),
        column("Tokens", "text-right", (call) => tokensText(call)),
        column("Cost", "text-right", (call) => costText(call)),
        column("Sent", "text-muted", (call) => <When at={call.created_at} />),
      ]}
    </DataTable>
  );
}

export function CallPage({ id }: { id: number }): ReactNode {
  return (
    <PageFrame>
      <PageHeader title={`Model call ${id}`} back={{ href: "/settings#calls", label: "Model calls" }} />
      <StoredCall id={id} />
    </PageFrame>
  );
}
