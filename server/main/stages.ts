import {
  feedJudge,
  findStage,
  judgeRepositoryStage,
  judgeStage,
  mineStageThen,
  readFollowedIfDue,
  scanStage,
  screenStage,
  startDiscoveryIfDue,
  traceStageThen,
} from "../collect";
import { evaluateStageThen, measureStage, opineStage, queueMeasuring, retryGradingIfAble } from "../grade";
import { advanceLoop, attemptStage, distilStage, proposeStage, startLoopsIfDue, trialStage } from "../lab";
import { ANSWERS, type Answers, type Duties, keepDelivering } from "../platform";
import {
  advancePublication,
  checkHealthStage,
  guardStage,
  imageStage,
  pushStage,
  restoreStage,
  startCheckIfDue,
} from "../release";
import {
  assembleStage,
  narrowStage,
  queueReproduction,
  reproduceMined,
  reviseStage,
  suiteStageThen,
  verifyFollowed,
  verifyStage,
} from "../reproduce";
import { hardenStage, probeStage, readStatementStage, restateStage, solveStage } from "../review";
import { irreplaceableEnvironments, keepCollecting } from "./storage/collect";

/** Every stage. Where one's result sets off a later feature's work, it is given that work here. */
export const STAGES = [
  findStage,
  screenStage,
  judgeRepositoryStage,
  scanStage,
  mineStageThen(reproduceMined),
  traceStageThen(queueReproduction),
  judgeStage,
  assembleStage,
  reviseStage,
  narrowStage,
  verifyStage,
  suiteStageThen(advancePublication),
  probeStage,
  readStatementStage,
  restateStage,
  solveStage,
  hardenStage,
  restoreStage,
  checkHealthStage,
  guardStage,
  imageStage,
  pushStage,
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
    { everyMs: 0, run: (context) => readFollowedIfDue(context) },
    { everyMs: 3000, needsSandbox: true, run: (context) => verifyFollowed(context) },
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
