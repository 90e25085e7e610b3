import { z } from "zod";
import {
  connectionView,
  download,
  downloadSchema,
  firstMatchView,
  get,
  getFile,
  logLinesView,
  logMatchesView,
  logWindowView,
  post,
  put,
  setAllowUnisolated,
} from "../../platform";
import { LONGEST_SEARCH } from "../../platform/rules";
import { countLogLines, findFirstInLog, openBlob, readLogWindow, searchStoredLog } from "../system/blobs";
import { diagnose } from "../system/doctor";
import { renderMetrics } from "../system/metrics";
import { getOverview, getStatus, overviewRequestSchema } from "../system/overview";
import { getSettings, testGitHub } from "../system/settings";
import { doctorView, overviewView, settingsView, statusView } from "../views/system";

export const system = {
  overview: get("/overview", "Get the funnel and the work under way")
    .input(overviewRequestSchema.optional())
    .output(overviewView)
    .handler(({ context, input }) => getOverview(context.services, input)),
  status: get("/status", "Get the state of the worker and its sandbox")
    .output(statusView)
    .handler(({ context }) => getStatus(context.services)),
  doctor: post("/doctor", "Check what works on this machine, and what is missing")
    .output(doctorView)
    .handler(({ context }) => diagnose(context.services, context.ports)),
  settings: get("/settings", "Get the settings in force, and today's spending")
    .output(settingsView)
    .handler(({ context }) => getSettings(context.services)),
  testGitHub: post("/settings/test-github", "Ask GitHub how many requests are left")
    .output(connectionView)
    .handler(({ context, signal }) => testGitHub(context.services, context.ports, signal)),
  allowUnisolated: put("/settings/allow-unisolated", "Opt in to, or out of, running code unisolated")
    .input(z.object({ allow: z.boolean() }))
    .output(statusView)
    .handler(({ context, input }) => {
      setAllowUnisolated(context.services, input.allow);
      return getStatus(context.services);
    }),
  blob: getFile("/blobs/{hash}", "Download a log, patch or workspace")
    .input(
      z.object({
        hash: z.string(),
        name: z
          .string()
          .regex(/^\w[\w.-]{0,200}$/)
          .optional()
          .describe("The name to save it as"),
      }),
    )
    .output(downloadSchema)
    .handler(async ({ context, input }) =>
      download(await openBlob(context.services, input.hash), input.name ?? input.hash, "application/octet-stream"),
    ),
};

export const metrics = {
  get: getFile("/metrics", "Get Prometheus's metrics, as a curator or with BUGSMITH_METRICS_TOKEN")
    .output(downloadSchema)
    .handler(async ({ context }) => ({
      headers: {},
      body: new File([await renderMetrics(context.services)], "metrics.txt", {
        type: "text/plain; version=0.0.4; charset=utf-8",
      }),
    })),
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
