import { findStage } from "../collect/stages/find";
import { judgeStage } from "../collect/stages/judge";
import { scanStage } from "../collect/stages/scan";
import { judgeRepositoryStage, screenStage } from "../collect/stages/screen";
import { traceStageThen } from "../collect/stages/trace";
import { evaluateStageThen } from "../grade/stages/evaluate";
import { measureStage } from "../grade/stages/measure";
import { opineStage } from "../grade/stages/opine";
import type { Duties } from "../jobs/standing-worker";
import { attemptStage, trialStage } from "../lab/stages/attempt";
import { distilStage, proposeStage } from "../lab/stages/learn";
import { checkHealthStage } from "../release/stages/check-health";
import { guardStage } from "../release/stages/guard";
import { imageStage } from "../release/stages/image";
import { restoreStage } from "../release/stages/restore";
import { assembleStage, reviseStage } from "../reproduce/stages/assemble";
import { narrowStage, suiteStageThen, verifyStage } from "../reproduce/stages/verify";
import { queueMeasuring } from "../services/boards/sizes";
import { queueReproduction } from "../services/candidates/add";
import { startDiscoveryIfDue } from "../services/discovery/run";
import { retryGradingIfAble } from "../services/grading/retry";
import { startCheckIfDue } from "../services/health/schedule";
import { feedJudge } from "../services/judge/queue";
import { advanceLoop } from "../services/loops/advance";
import { startLoopsIfDue } from "../services/loops/start";
import { advancePublication } from "../services/releases/publication";
import { keepCollecting } from "../services/storage/collect";
import { irreplaceableEnvironments } from "../services/storage/irreplaceable";
import { keepDelivering } from "../services/webhook/deliver";
import { ANSWERS, type Answers } from "../services/workers/answer";

/** Every stage. Where one's result sets off a later feature's work, it is given that work here. */
export const STAGES = [
  findStage,
  screenStage,
  judgeRepositoryStage,
  scanStage,
  traceStageThen(queueReproduction),
  judgeStage,
  assembleStage,
  reviseStage,
  narrowStage,
  verifyStage,
  suiteStageThen(advancePublication),
  restoreStage,
  checkHealthStage,
  guardStage,
  imageStage,
  evaluateStageThen(advanceLoop),
  measureStage,
  opineStage,
  attemptStage,
  trialStage,
  distilStage,
  proposeStage,
] as const;

declare global {
  /** It is global so that code below this file queues jobs by their stages' types, and imports none of them. */
  type ListedStage = (typeof STAGES)[number];
}

/** What the worker beside the server does for the features. */
export const DUTIES: Duties = {
  periodic: [
    { everyMs: Number.POSITIVE_INFINITY, run: (context) => queueMeasuring(context) },
    { everyMs: 0, run: (context) => startDiscoveryIfDue(context) },
    { everyMs: 0, run: (context) => startLoopsIfDue(context) },
    { everyMs: 0, run: (context, { otherSlots }) => feedJudge(context, otherSlots) },
    // With the engine down, every check that is due would fail in turn.
    { everyMs: 3000, needsSandbox: true, run: (context) => startCheckIfDue(context) },
    {
      everyMs: 30_000,
      needsSandbox: true,
      run: (context, { sandbox }) => sandbox && retryGradingIfAble(context, sandbox),
    },
  ],
  standing: [keepCollecting, keepDelivering],
};

export const WORKER_ANSWERS: Answers = { ...ANSWERS, irreplaceable: irreplaceableEnvironments };
