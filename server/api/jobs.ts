import { z } from "zod";
import { LONGEST_SEARCH } from "../domain/logs/search";
import { cancelJob, cancelPausedJobs } from "../services/jobs/cancel";
import { getJob, jobsRequestSchema, readJobLog, searchJobs } from "../services/jobs/read";
import { retryJob } from "../services/jobs/retry";
import { countLogLines, findFirstInLog, readLogWindow, searchStoredLog } from "../services/logs/read";
import { getCall, listCalls } from "../services/model/calls";
import { getFleet } from "../services/workers/read";
import {
  firstMatchView,
  fleetView,
  jobLogView,
  jobView,
  logLinesView,
  logMatchesView,
  logWindowView,
} from "../views/jobs";
import { callSummary, callView } from "../views/model";
import { byNumber, get, post } from "./base";

export const jobs = {
  list: get("/jobs", "List the active jobs, then the latest that ended")
    .input(jobsRequestSchema)
    .output(z.array(jobView))
    .handler(({ context, input }) => searchJobs(context.services, input)),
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

const byHash = z.object({ hash: z.string() });
const wanted = z.string().trim().min(1).max(LONGEST_SEARCH);

export const logs = {
  window: get("/logs/{hash}/window", "Read about 32 kB of a log")
    .input(byHash.extend({ index: z.coerce.number<number>().int().default(0).describe("From 0. The last is -1") }))
    .output(logWindowView)
    .handler(({ context, input }) => readLogWindow(context.services, input.hash, input.index)),
  lines: get("/logs/{hash}/lines", "Count a log's lines, window by window")
    .input(byHash)
    .output(logLinesView)
    .handler(({ context, input, signal }) => countLogLines(context.services, input.hash, signal)),
  search: get("/logs/{hash}/search", "Search a whole log, ignoring case and colour")
    .input(byHash.extend({ text: wanted }))
    .output(logMatchesView)
    .handler(({ context, input, signal }) => searchStoredLog(context.services, input.hash, input.text, signal)),
  first: get("/logs/{hash}/first", "Find a log's first error, or a text's first line")
    .input(byHash.extend({ text: wanted.optional().describe("Its case counts. Without it, an error is looked for") }))
    .output(firstMatchView)
    .handler(({ context, input, signal }) => findFirstInLog(context.services, input.hash, input.text, signal)),
};
