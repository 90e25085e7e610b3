import { join } from "node:path";
import { migrationsIn } from "../db/files";
import { type Database, emptyDatabase, openDatabase, refuseToCreateIn } from "../db/open";
import { createAgents } from "./adapters/agents";
import { fileBlobStore } from "./adapters/blobs/file-blob-store";
import { fileJobLogs } from "./adapters/blobs/file-job-logs";
import { downloadFile } from "./adapters/download-file";
import { createEventArchive } from "./adapters/event-archive";
import { createCommits } from "./adapters/git/commits";
import { createGitHub } from "./adapters/github";
import { createHousekeeping } from "./adapters/housekeeping";
import { routeRequests } from "./adapters/http";
import { createImportFiles } from "./adapters/imports";
import { createLocaliser } from "./adapters/localiser";
import { createMachine } from "./adapters/machine";
import { createMetrics } from "./adapters/metrics";
import { createModel } from "./adapters/model";
import { createImages } from "./adapters/sandbox/images";
import { createSandboxes } from "./adapters/sandbox/sandboxes";
import { createScriptedModelSource } from "./adapters/scripted-model";
import { createSources } from "./adapters/sources";
import { createStorage } from "./adapters/storage";
import { createSubmittedFiles } from "./adapters/submitted-files";
import { createWebhook } from "./adapters/webhook";
import { openDispatcher, openMailbox } from "./adapters/workers/bullmq";
import { createFleetProbe } from "./adapters/workers/probe";
import { createServerLink } from "./adapters/workers/server-link";
import { type Config, fleetSettings } from "./config";
import { Refusal } from "./domain/errors";
import { OPERATOR } from "./domain/roles";
import { STAGES } from "./main/stages";
import type { Ports } from "./ports";
import { type Logger, SILENT } from "./ports/logger";
import type { Dispatcher, Mailbox } from "./ports/queues";
import type { ServerLink } from "./ports/server-link";
import type { Context } from "./services/context";

export { createLogger } from "./adapters/logger";

function contextWith(config: Config, db: Database): Context {
  return {
    config,
    db,
    blobs: fileBlobStore(join(config.dataDir, "blobs")),
    jobLogs: fileJobLogs(join(config.dataDir, "job-logs")),
    stages: STAGES,
    log: SILENT,
    actor: config.operator,
    caller: OPERATOR,
    reserveFor: null,
  };
}

/** Opens the data folder, creating or migrating it as needed. */
export function openContext(config: Config): Context {
  return contextWith(config, openDatabase(config.dataDir, migrationsIn(config.packageRoot)));
}

/** What a new data folder would hold, without making one. */
export function emptyContext(config: Config): Context {
  refuseToCreateIn(config.dataDir);
  return contextWith(config, emptyDatabase(migrationsIn(config.packageRoot)));
}

export function createPorts(config: Config): Ports {
  routeRequests(config.hostEnv);
  return {
    blobs: fileBlobStore(join(config.dataDir, "blobs")),
    sources: createSources(config.hostEnv),
    commits: createCommits(config.hostEnv),
    downloadFile,
    machine: createMachine(config.hostEnv),
    fleetProbe: createFleetProbe(config),
    localiser: createLocaliser(config.packageRoot),
    submittedFiles: createSubmittedFiles(),
    sandboxes: createSandboxes(config),
    scriptedModel: createScriptedModelSource(config.packageRoot),
    model: createModel(config.model),
    agents: createAgents(config),
    github: createGitHub({ ...config.github, cacheFolder: join(config.dataDir, "github-cache") }),
    archive: createEventArchive(),
    images: createImages(config),
    housekeeping: createHousekeeping(config),
    importFiles: createImportFiles(),
    metrics: createMetrics(config.dataDir),
    webhook: createWebhook(config.webhook),
    storage: createStorage(config),
  };
}

/** Null on a single machine. */
export async function connectDispatcher(config: Config, log: Logger): Promise<Dispatcher | null> {
  const settings = fleetSettings(config);
  return settings && openDispatcher({ ...settings, build: config.build, log });
}

/** All that a worker on another machine has. It opens no database. */
export async function connectWorker(
  config: Config,
  serverUrl: string,
  workerId: string,
  log: Logger,
): Promise<{ server: ServerLink; mailbox: Mailbox }> {
  const settings = fleetSettings(config);
  if (!settings)
    throw new Refusal("bad_input", "A worker for BUGSMITH_SERVER_URL needs that server's BUGSMITH_REDIS_URL.");
  return {
    server: createServerLink(serverUrl, settings.token, join(config.dataDir, "borrowed-blobs")),
    mailbox: await openMailbox({ ...settings, build: config.build, log }, workerId),
  };
}
