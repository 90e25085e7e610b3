export { accountWith, hasAccounts, listCurators } from "./accounts/read";
export { blobPath, fileBlobStore, HASH } from "./blobs/file-blob-store";
export { fileJobLogs } from "./blobs/file-job-logs";
export { collect, notEmpty, readUserFile, readUserText, splitOption, wholeNumber } from "./cli/arguments";
export { finishJobs, finishWork } from "./cli/finish-work";
export { Command, EXIT, fail, hasDatabase, remark, type Session, stopSignal, table } from "./cli/session";
export { closingGently, endAtNextSignal, logProcess } from "./cli/stopping";
export { addAccountCommands } from "./commands/accounts";
export { type Budget, type Config, fleetSettings } from "./config";
export {
  atomically,
  atomicallyWhenFree,
  audit,
  authorise,
  blockBriefly,
  type Context,
  isCurator,
  type Later,
  mayManage,
} from "./context";
export { derived, isAmong, remembered } from "./derived";
export {
  type ApiContext,
  byName,
  byNumber,
  del,
  download,
  downloadSchema,
  get,
  getFile,
  patch,
  post,
  put,
} from "./http/base";
export { clientAddress, errorBody, isLoopback, refusal, securityHeaders, whyForeign } from "./http/gate";
export { createRateLimit, type RateLimit } from "./http/rate-limit";
export { parseBody } from "./http/request-body";
export { streamedSchema, streamOf } from "./http/streams";
export { isUpload, UploadLine } from "./http/upload-line";
export { ADDRESS_HEADER, bears, isSolo, recognise } from "./http/visitor";
export { answerWorker, isWorker } from "./http/worker-api";
export { cancelJob } from "./jobs/cancel";
export { BATCH, candidateOfBatch, enqueue, type Placing, PRIORITY, tryAtOnce } from "./jobs/enqueue";
export { listPauses } from "./jobs/paused";
export {
  countActiveJobs,
  findJob,
  isOpenJob,
  type Job,
  listActiveJobs,
  newestJobIn,
  newestJobOn,
  viewJob,
} from "./jobs/read";
export { isStuck, retryStuckJobs } from "./jobs/retry";
export { defineStage, type JobOn, type Link, type Stage, stageOf, subjectOf, subjectText } from "./jobs/stage";
export { completionsUrl, type Exchange, postCompletion } from "./models/endpoint";
export { createModel } from "./models/gateway";
export { isFromToday, ledgerFor, spentOn, whyModelWaits } from "./models/ledger";
export { loadPrompt, PROMPT_VERSIONS } from "./models/prompts";
export { failureIn } from "./models/reading";
export { createLogger } from "./monitoring/logger";
export { createMachine } from "./monitoring/machine";
export { createMetrics } from "./monitoring/metrics";
export { authorisePlace, recordPlace } from "./places/named";
export type { Ports } from "./ports";
export { type LogFields, type Logger, SILENT } from "./ports/logger";
export type { Answer, FleetProbe } from "./ports/machine";
export type { Metrics, Reading } from "./ports/metrics";
export type { Dispatcher, Mailbox } from "./ports/queues";
export type { ServerLink } from "./ports/server-link";
export { accounts } from "./routes/accounts";
export { jobs, model, wanted } from "./routes/jobs";
export { allowsUnisolated, setAllowUnisolated } from "./settings/opt-in";
export { readSetting, writeSetting } from "./settings/stored-settings";
export { unknownId } from "./unknown-id";
export type { AccountView, AuditEntry, CredentialView, MeView, OfferView } from "./views/accounts";
export {
  type FleetView,
  firstMatchView,
  type JobLogView,
  type JobView,
  jobView,
  type LogWindowView,
  logLinesView,
  logMatchesView,
  logWindowView,
  type PauseView,
  pauseView,
  type QueueView,
  type WorkerView,
} from "./views/jobs";
export {
  type CallSummary,
  type CallView,
  type ConnectionView,
  connectionView,
  type SettingsView,
  settingsView,
} from "./views/model";
export { type DeliveryView, deliveryView, webhookView } from "./views/webhook";
export { keepDelivering } from "./webhook/deliver";
export { getWebhook, retryDelivery, sendTestEvent } from "./webhook/manage";
export { announce, isWebhookNoted, noteWebhook } from "./webhook/outbox";
export { createWebhook } from "./webhook/send";
export { ANSWERS, type Answers } from "./workers/fleet/answer";
export { awaitsWorkers, findLiveWorker, isLiveWorker, usableWorkers } from "./workers/fleet/fleet";
export { openDispatcher, openMailbox } from "./workers/redis/bullmq";
export { createFleetProbe } from "./workers/redis/probe";
export { createServerLink } from "./workers/redis/server-link";
export { runRemoteWorker } from "./workers/remote-worker";
export { type Duties, runStandingWorker } from "./workers/standing-worker";
