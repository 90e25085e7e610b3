import { join } from "node:path";
import { migrationsIn } from "../../db/files";
import { type Database, emptyDatabase, openDatabase, refuseToCreateIn } from "../../db/open";
import { GitHub } from "../collect";
import {
  createCommits,
  createHousekeeping,
  createImages,
  createLocaliser,
  createSandboxes,
  createScriptedModelSource,
  createSources,
} from "../engine";
import { Refusal } from "../engine/base";
import { downloadFile, routeRequests } from "../engine/host";
import { adoptControls, carryOverSubmissions, createSubmittedFiles, submitControls, touchedScores } from "../grade";
import { createAgents } from "../lab";
import {
  type Config,
  type Context,
  createFleetProbe,
  createMachine,
  createMetrics,
  createModel,
  createServerLink,
  createWebhook,
  type Dispatcher,
  fileBlobStore,
  fileJobLogs,
  fleetSettings,
  type Later,
  type Logger,
  type Mailbox,
  openDispatcher,
  openMailbox,
  type Ports,
  type ServerLink,
  SILENT,
} from "../platform";
import { OPERATOR } from "../platform/rules";
import { importRelease } from "../release";
import { getCandidate, reproduceCandidate } from "../reproduce";
import { isRejected, replacedApproval } from "../review";
import { STAGES } from "./stages";
import { createStorage } from "./storage/disk/disk";

const LATER: Later = {
  reproduceCandidate,
  getCandidate,
  importRelease,
  isRejected,
  replacedApproval,
  submitControls,
  adoptControls,
  carryOverSubmissions,
  touchedScores,
};

export { createLogger } from "../platform";

function contextWith(config: Config, db: Database): Context {
  return {
    config,
    db,
    blobs: fileBlobStore(join(config.dataDir, "blobs")),
    jobLogs: fileJobLogs(join(config.dataDir, "job-logs")),
    stages: STAGES,
    later: LATER,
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
    github: new GitHub({ ...config.github, cacheFolder: join(config.dataDir, "github-cache") }),
    images: createImages(config),
    housekeeping: createHousekeeping(config),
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
