import { CouldNotRun, clip, isDiskFull, plural } from "../../engine/base";
import { resumeJobs } from "../jobs/control";
import { giveUpReservations } from "../jobs/queue";
import { countActiveJobs, listActiveJobs } from "../jobs/read";
import { LOCKED } from "../rules/write-lock";
import { kindsForCommand } from "../workers/fleet";
import { type WorkerOptions, work } from "../workers/worker";
import { startProgress } from "./progress";
import { inert, remark, type Session, stopSignal } from "./session";

/** Of this process's time. With hundreds of items, asking how each stands is work of its own. */
const SHARE_FOR_PROGRESS = 0.02;

/** With BUGSMITH_REDIS_URL, and a server that has workers, a command leaves them what they can take. */
function sharingWithWorkers({ context, workerId }: Session): Pick<WorkerOptions, "kinds" | "onHeartbeat"> {
  if (context.config.redisUrl === null) return {};
  return {
    kinds: () => kindsForCommand(context),
    onHeartbeat: () => giveUpReservations(context, workerId, kindsForCommand(context)),
  };
}

/**
 * Runs the jobs of these batches in this process, and waits for any that a server's worker already has.
 * `progress` gives a number from 0 to 1 for each item of the work.
 */
export async function finishWork(
  session: Session,
  batches: readonly string[],
  progress: () => number[],
): Promise<void> {
  const { context, ports } = session;
  resumeJobs(context, batches);
  if (listActiveJobs(context, batches).length === 0) return;

  const bar = startProgress();
  let nextShow = 0;
  const show = (step: string): void => {
    const start = performance.now();
    // The end, which has no step, is always shown.
    if (start < nextShow && step !== "") return;
    const items = progress();
    nextShow = start + (performance.now() - start) / SHARE_FOR_PROGRESS;
    const done = items.filter((each) => each === 1).length;
    const share = items.reduce((sum, each) => sum + each, 0) / items.length;
    bar.show(share || 0, `${done}/${items.length}  ${clip(inert(step), 100)}`);
  };
  const isFinished = (): boolean => {
    const [job] = listActiveJobs(context, batches);
    show(job ? `${job.step ?? (job.error ? "Waiting to try again" : "Starting")} · ${job.title}` : "");
    return job === undefined;
  };

  const onLocked = (): void => remark(`${LOCKED} The work waits for it.`);
  const signal = stopSignal();
  // Beside the work, since a slow engine would otherwise let the jobs' reservations lapse.
  const sweeping = ports.housekeeping.sweep();
  show("Starting");
  try {
    await work(context, ports, {
      id: session.workerId,
      signal,
      batches,
      isFinished,
      onLocked,
      ...sharingWithWorkers(session),
    });
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    throw new CouldNotRun(
      "disk_full",
      "The disk is full. The unfinished work stays queued, and `bugsmith serve` resumes it when there is room.",
    );
  } finally {
    bar.stop();
    await sweeping;
  }
  if (signal.aborted) {
    throw new CouldNotRun("interrupted", "Stopped. The unfinished work stays queued, and `bugsmith serve` resumes it.");
  }
}

/** As `finishWork`, where each of so many jobs is one item of the work. */
export function finishJobs(session: Session, batches: readonly string[], total: number): Promise<void> {
  return finishWork(session, batches, () =>
    new Array<number>(total).fill(1).fill(0, 0, countActiveJobs(session.context, batches)),
  );
}

export function remarkOnPauses(pauses: readonly { jobs: number; reason: string }[]): void {
  for (const { jobs, reason } of pauses) remark(`${plural(jobs, "step waits", "steps wait")}: ${reason}`);
}
