import type { RouterClient } from "@orpc/server";
import { accounts } from "./accounts";
import { agents } from "./agents";
import { audits } from "./audits";
import { boards, confirm, entries } from "./boards";
import { candidates, rounds } from "./candidates";
import { discovery, imports } from "./discovery";
import { images } from "./downloads";
import { errata, guards, health } from "./health";
import { checklist, editing, instances } from "./instances";
import { jobs, logs, model } from "./jobs";
import { experiments, loops, skills } from "./learning";
import { quality } from "./quality";
import { releases } from "./releases";
import { reviews } from "./reviews";
import { predictions, submissions } from "./submissions";
import { metrics, system, webhook } from "./system";
import { judge, triage } from "./triage";

export const router = {
  discovery,
  imports,
  triage,
  judge,
  candidates,
  rounds,
  instances,
  checklist,
  editing,
  reviews,
  quality: { ...quality, ...audits },
  releases,
  images,
  submissions,
  predictions,
  boards,
  entries,
  confirm,
  agents,
  skills,
  experiments,
  loops,
  health,
  errata,
  guards,
  jobs,
  logs,
  model,
  metrics,
  webhook,
  accounts,
  system,
};

export type ApiClient = RouterClient<typeof router>;
