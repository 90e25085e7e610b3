import { z } from "zod";
import { byNumber, get, post } from "../http/base";
import { cancelJob, cancelPausedJobs, retryJob } from "../jobs/control";
import { getJob, jobsRequestSchema, listStages, readJobLog, searchJobs } from "../jobs/read";
import { getCall, listCalls } from "../models/ledger";
import {
  callSummary,
  callView,
  deliveryView,
  fleetView,
  jobLogView,
  jobView,
  stageView,
  webhookView,
} from "../views/work";
import { getWebhook, retryDelivery, sendTestEvent } from "../webhook/deliver";
import { getFleet } from "../workers/fleet";

export const jobs = {
  list: get("/jobs", "List the active jobs, then the latest that ended")
    .input(jobsRequestSchema)
    .output(z.array(jobView))
    .handler(({ context, input }) => searchJobs(context.services, input)),
  stages: get("/stages", "List the kinds of job")
    .output(z.array(stageView))
    .handler(({ context }) => listStages(context.services)),
  workers: get("/workers", "Get the workers, the queues and the latest failures")
    .output(fleetView)
    .handler(({ context }) => getFleet(context.services)),
  get: get("/jobs/{id}", "Get a job")
    .input(byNumber)
    .output(jobView)
    .handler(({ context, input }) => getJob(context.services, input.id)),
  log: get("/jobs/{id}/log", "Follow a job's log")
    .input(byNumber.extend({ offset: z.coerce.number<number>().int().min(0).default(0) }))
    .output(jobLogView)
    .handler(({ context, input }) => readJobLog(context.services, input.id, input.offset)),
  cancel: post("/jobs/{id}/cancel", "Cancel a job")
    .input(byNumber)
    .output(jobView)
    .handler(({ context, input }) => cancelJob(context.services, input.id)),
  cancelPaused: post("/paused-jobs/cancel", "Cancel every job that is paused")
    .output(z.object({ cancelled: z.int() }))
    .handler(({ context }) => cancelPausedJobs(context.services)),
  retry: post("/jobs/{id}/retry", "Queue a failed or cancelled job anew", 202)
    .input(byNumber)
    .output(jobView)
    .handler(({ context, input }) => retryJob(context.services, input.id)),
};

const optionalId = byNumber.shape.id.optional();

export const model = {
  calls: get("/model-calls", "List the latest 50 model calls")
    .input(z.object({ job: optionalId, before: optionalId }))
    .output(z.array(callSummary))
    .handler(({ context, input }) => listCalls(context.services, input)),
  call: get("/model-calls/{id}", "Get a call with its whole prompt and reply")
    .input(byNumber)
    .output(callView)
    .handler(({ context, input }) => getCall(context.services, input.id)),
};

export const webhook = {
  get: get("/webhook", "List the webhook's deliveries, newest first")
    .input(z.object({ before: byNumber.shape.id.optional() }))
    .output(webhookView)
    .handler(({ context, input }) => getWebhook(context.services, input.before)),
  test: post("/webhook/test", "Send the webhook a test event", 202)
    .output(deliveryView)
    .handler(({ context }) => sendTestEvent(context.services)),
  retry: post("/webhook/deliveries/{id}/retry", "Try a delivery again now", 202)
    .input(byNumber)
    .output(deliveryView)
    .handler(({ context, input }) => retryDelivery(context.services, input.id)),
};
