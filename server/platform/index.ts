export { accountWith, hasAccounts, listCurators } from "./accounts/read";
export { blobPath, fileBlobStore, fileJobLogs, HASH } from "./blobs/files";
export { finishJobs, finishWork, remarkOnPauses } from "./cli/finish-work";
export {
  Command,
  collect,
  EXIT,
  fail,
  hasDatabase,
  notEmpty,
  readUserFile,
  readUserText,
  remark,
  type Session,
  splitOption,
  stopSignal,
  table,
  wholeNumber,
} from "./cli/session";
export { closingGently, endAtNextSignal, logProcess } from "./cli/stopping";
export { addAccountCommands } from "./commands/accounts";
export { addModelCommands } from "./commands/models";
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
  type Ports,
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
  streamedSchema,
  streamOf,
} from "./http/base";
export {
  clientAddress,
  createRateLimit,
  errorBody,
  isLoopback,
  type RateLimit,
  refusal,
  securityHeaders,
  whyForeign,
} from "./http/gate";
export { isUpload, parseBody, UploadLine } from "./http/request-body";
export { ADDRESS_HEADER, bears, isSolo, recognise } from "./http/visitor";
export { cancelBatch, cancelJob, isStuck, listPauses, retryStuckJobs } from "./jobs/control";
export { BATCH, candidateOfBatch, enqueue, type Placing, PRIORITY, tryAtOnce } from "./jobs/queue";
export {
  countActiveJobs,
  findJob,
  isOpenJob,
  type Job,
  listActiveJobs,
  newestJobIn,
  newestJobOn,
  newestJobs,
  viewJob,
} from "./jobs/read";
export { defineStage, type JobOn, type Link, type Stage, stageOf, subjectOf, subjectText } from "./jobs/stage";
export { createLogger, type LogFields, type Logger, SILENT } from "./logger";
export { type Called, callModel, outlast } from "./models/call";
export type { CallOptions, Completion, Part, WireRequest } from "./models/codec";
export { getConnections } from "./models/connect";
export { type Dialect, encodeIn, firstDialect, plainerDialect, withLimitIn } from "./models/dialect";
export type { StreamEvent } from "./models/endpoint";
export { Gateway } from "./models/gateway";
export { isFromToday, ledgerFor, spentOn, whyModelWaits } from "./models/ledger";
export { costOf, pricesOf } from "./models/prices";
export { loadPrompt, PROMPT_VERSIONS } from "./models/prompts";
export { authorisePlace, recordPlace, recordSource } from "./places";
export { accounts } from "./routes/accounts";
export { connections } from "./routes/connections";
export { jobs, model, webhook } from "./routes/work";
export { allowsUnisolated, readSetting, setAllowUnisolated, writeSetting } from "./settings";
export { unknownId } from "./unknown-id";
export type * from "./views/accounts";
export type * from "./views/connections";
export { connectionsView, connectionView, modelView } from "./views/connections";
export type * from "./views/work";
export { firstMatchView, jobView, logLinesView, logMatchesView, logWindowView, pauseView } from "./views/work";
export { announce, isWebhookNoted, keepDelivering, noteWebhook } from "./webhook/deliver";
export { ANSWERS, type Answers, answerWorker, isWorker } from "./workers/api";
export { awaitsWorkers, findLiveWorker, isLiveWorker, usableWorkers } from "./workers/fleet";
export { askRedis, askServer, openDispatcher, openMailbox } from "./workers/redis";
export { runRemoteWorker } from "./workers/remote-worker";
export { createServerLink } from "./workers/server-link";
export { type Duties, runStandingWorker } from "./workers/standing-worker";
export { hasRoomIn } from "./workers/worker";
