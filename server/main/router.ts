import type { RouterClient } from "@orpc/server";
import { discovery, imports, judge, mining, triage } from "../collect";
import { boards, confirm, entries, predictions, submissions } from "../grade";
import { agents, experiments, loops, skills } from "../lab";
import { accounts, connections, jobs, model, webhook } from "../platform";
import { audits, bench, errata, guards, health, images, pushes, releases } from "../release";
import { candidates, funnels, rounds } from "../reproduce";
import { checklist, editing, fairness, instances, quality, reviews } from "../review";
import { logs, metrics, system } from "./routes/system";

export const router = {
  discovery,
  mining: { ...mining, ...funnels },
  imports,
  triage,
  judge,
  candidates,
  rounds,
  instances,
  checklist,
  editing,
  fairness,
  reviews,
  quality: { ...quality, ...audits },
  releases,
  bench,
  pushes,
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
  connections,
  model,
  metrics,
  webhook,
  accounts,
  system,
};

export type ApiClient = RouterClient<typeof router>;
