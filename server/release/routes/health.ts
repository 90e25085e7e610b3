import { z } from "zod";
import { byName, byNumber, get, post, put } from "../../platform";
import {
  errataFilterSchema,
  getErratum,
  listErrata,
  withdrawErratum,
  withdrawErratumSchema,
  writeErratum,
  writeErratumSchema,
} from "../errata/errata";
import { getGuard, listGuards, startGuard } from "../guard/guards";
import {
  changeSchedule,
  getInstanceHealth,
  getSchedule,
  listHealth,
  startChecks,
  startChecksSchema,
} from "../health/schedule";
import { guardRequestSchema, scheduleSchema } from "../rules";
import {
  erratumSummary,
  erratumView,
  guardSummary,
  guardView,
  healthView,
  instanceHealthView,
  scheduleView,
} from "../views/health";

export const health = {
  list: get("/health-checks", "List each released instance's last health check")
    .input(z.object({ release: z.string().optional() }))
    .output(z.array(healthView))
    .handler(({ context, input }) => listHealth(context.services, input.release)),
  check: post("/health-checks", "Rebuild released instances from scratch, and rerun gold and empty", 202)
    .input(startChecksSchema)
    .output(z.array(healthView))
    .handler(({ context, input }) => startChecks(context.services, input)),
  instance: get("/released-instances/{id}/health", "Get an instance's health history")
    .input(byName)
    .output(instanceHealthView)
    .handler(({ context, input }) => getInstanceHealth(context.services, input.id)),
  schedule: get("/health-schedule", "Get how often released instances are checked")
    .output(scheduleView)
    .handler(({ context }) => getSchedule(context.services)),
  changeSchedule: put("/health-schedule", "Set how often they are checked, or turn it off")
    .input(scheduleSchema)
    .output(scheduleView)
    .handler(({ context, input }) => changeSchedule(context.services, input)),
};

export const errata = {
  list: get("/errata", "List the errata, newest first")
    .input(errataFilterSchema)
    .output(z.array(erratumSummary))
    .handler(({ context, input }) => listErrata(context.services, input)),
  get: get("/errata/{id}", "Get an erratum with the scores that it touches")
    .input(byNumber)
    .output(erratumView)
    .handler(({ context, input }) => getErratum(context.services, input.id)),
  write: post("/errata", "Write an erratum for a released instance", 201)
    .input(writeErratumSchema)
    .output(erratumSummary)
    .handler(({ context, input }) => writeErratum(context.services, input)),
  withdraw: post("/errata/{id}/withdrawal", "Withdraw an erratum, which stays on show")
    .input(withdrawErratumSchema)
    .output(erratumSummary)
    .handler(({ context, input }) => withdrawErratum(context.services, input)),
};

export const guards = {
  list: get("/guards", "List the latest guards")
    .output(z.array(guardSummary))
    .handler(({ context }) => listGuards(context.services)),
  start: post("/guards", "Run a repository's released tests on one of its commits", 202)
    .input(guardRequestSchema.extend({ file: z.file().optional().describe("An export, in place of a release") }))
    .output(guardView)
    .handler(async ({ context: { services, ports }, input: { file, ...input } }) =>
      startGuard(services, ports, input, file && { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }),
    ),
  get: get("/guards/{id}", "Get a guard and what it found")
    .input(byNumber)
    .output(guardView)
    .handler(({ context, input }) => getGuard(context.services, input.id)),
};
