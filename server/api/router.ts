import type { RouterClient } from "@orpc/server";
import { predictions, releases, submissions } from "./benchmark";
import { candidates, instances } from "./curation";
import { discovery, imports } from "./discovery";
import { jobs, system } from "./operations";
import { judge, model, triage } from "./triage";

export const router = {
  discovery,
  imports,
  triage,
  judge,
  candidates,
  instances,
  releases,
  submissions,
  predictions,
  jobs,
  model,
  system,
};

export type ApiClient = RouterClient<typeof router>;
