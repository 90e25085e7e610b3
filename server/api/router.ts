import type { RouterClient } from "@orpc/server";
import { predictions, releases, submissions } from "./benchmark";
import { candidates, instances } from "./curation";
import { discovery, imports } from "./discovery";
import { jobs, system } from "./operations";
import { rounds } from "./rounds";
import { judge, model, triage } from "./triage";

export const router = {
  discovery,
  imports,
  triage,
  judge,
  candidates,
  rounds,
  instances,
  releases,
  submissions,
  predictions,
  jobs,
  model,
  system,
};

export type ApiClient = RouterClient<typeof router>;
