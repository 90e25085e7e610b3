"use client";

import type { ReactNode } from "react";
import { Notice } from "../ui/notice";
import { useStatus } from "./status";

export function WorkerNotice(): ReactNode {
  const { data: status } = useStatus();
  return (
    status?.worker_running === false &&
    status.active_jobs > 0 && (
      <Notice tone="warn" title="No worker is running, so queued jobs wait">
        The server restarts its worker by itself. If this stays, look at the terminal where Bugsmith runs.
      </Notice>
    )
  );
}
