import type { RouterClient } from "@orpc/server";
import { predictions, releases, submissions } from "./benchmark";
import { candidates, instances } from "./curation";
import { jobs, system } from "./operations";

export const router = { candidates, instances, releases, submissions, predictions, jobs, system };

export type ApiClient = RouterClient<typeof router>;
