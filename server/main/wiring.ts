import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Database, emptyDatabase, migrationsIn, openDatabase, refuseToCreateIn } from "../../db/open";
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
import { downloadFile, routeRequests } from "../engine/host";
import { adoptControls, carryOverSubmissions, submitControls, touchedScores } from "../grade";
import { createAgents } from "../lab";
import {
  type Config,
  type Context,
  fileBlobStore,
  fileJobLogs,
  Gateway,
  hasRoomIn,
  type Later,
  type Ports,
  SILENT,
} from "../platform";
import { FILES, OPERATOR } from "../platform/rules";
import { createHub, importRelease } from "../release";
import { catchUpOnIssue, getCandidate, reproduceCandidate } from "../reproduce";
import { assessFairness, isRejected, replacedApproval } from "../review";
import { STAGES } from "./stages";

const LATER: Later = {
  reproduceCandidate,
  getCandidate,
  catchUpOnIssue,
  importRelease,
  isRejected,
  replacedApproval,
  assessFairness,
  submitControls,
  adoptControls,
  carryOverSubmissions,
  touchedScores,
};

function contextWith(config: Config, db: Database): Context {
  return {
    config,
    db,
    blobs: fileBlobStore(join(config.dataDir, FILES.blobs)),
    jobLogs: fileJobLogs(join(config.dataDir, FILES.jobLogs)),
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
    blobs: fileBlobStore(join(config.dataDir, FILES.blobs)),
    sources: createSources(config.hostEnv),
    commits: createCommits(config.hostEnv),
    downloadFile,
    localiser: createLocaliser(config.packageRoot),
    sandboxes: createSandboxes(config),
    scriptedModel: createScriptedModelSource(config.packageRoot),
    model: new Gateway(config),
    agents: createAgents(config),
    github: new GitHub({
      ...config.github,
      token: () => config.connections.githubToken(),
      cacheFolder: join(config.dataDir, "github-cache"),
    }),
    hub: createHub(config),
    images: createImages(config),
    housekeeping: createHousekeeping(config),
    hasRoom: () => [config.dataDir, tmpdir()].every(hasRoomIn),
  };
}
