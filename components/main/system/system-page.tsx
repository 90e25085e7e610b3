"use client";

import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { StatusIcon } from "@/components/ui/status";
import { OptInNotice, WorkerNotice } from "./notices";

export function SystemPage(): ReactNode {
  const doctor = useQuery(api.system.doctor.queryOptions({ staleTime: "static", gcTime: 0 }));
  return (
    <PageFrame narrow>
      <PageHeader title="System">
        What works on this machine, what is missing, and how to get it. Scripts can use the{" "}
        <a className="link" href="/api/openapi.json">
          OpenAPI document
        </a>
        .
      </PageHeader>
      <WorkerNotice />
      <OptInNotice />
      <Card
        title="Checks"
        note={doctor.isFetching && "An engine that lacks a base image pulls it now, which can take minutes."}
        actions={
          <Button small icon={RefreshCw} busy={doctor.isFetching} onClick={() => doctor.refetch()}>
            Check again
          </Button>
        }
      >
        <Loaded query={doctor}>
          {({ checks }) => (
            <ul className="divide-y">
              {checks.map(({ name, ok, required, detail, fix }) => (
                <li key={name} className="grid gap-x-4 gap-y-1 px-4 py-2.5 text-sm sm:grid-cols-[11rem_1fr]">
                  <span className="flex gap-2 font-medium">
                    <StatusIcon
                      state={ok ? "passed" : required ? "failed" : "error"}
                      label={ok ? "Works" : "Missing"}
                    />
                    {name}
                  </span>
                  <span className="min-w-0 wrap-anywhere">
                    <span className="text-muted">{detail}</span>
                    {fix && <span className="mt-1 block">{fix}</span>}
                  </span>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </Card>
    </PageFrame>
  );
}
