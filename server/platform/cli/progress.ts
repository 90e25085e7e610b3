import { Presets, SingleBar } from "cli-progress";
import { remark } from "./session";

interface Progress {
  /** `share` is from 0 to 1. */
  show(share: number, text: string): void;
  stop(): void;
}

const BETWEEN_LINES_MS = 5000;

/** For a pipe or a log: a line when something has changed, and not too often. */
export function progressInLines(write: (line: string) => void, now: () => number = Date.now): Progress {
  let [latest, written, writtenAt] = ["", "", Number.NEGATIVE_INFINITY];
  function flush(): void {
    if (latest === written) return;
    write(latest);
    [written, writtenAt] = [latest, now()];
  }
  return {
    show(share, text) {
      latest = `${Math.floor(share * 100)}%  ${text}`.trimEnd();
      if (now() - writtenAt >= BETWEEN_LINES_MS) flush();
    },
    stop: flush,
  };
}

export function startProgress(): Progress {
  if (!process.stderr.isTTY) return progressInLines(remark);
  const bar = new SingleBar(
    { format: "{bar} {percentage}%  {text}", barsize: 24, clearOnComplete: true },
    Presets.shades_classic,
  );
  bar.start(1, 0, { text: "" });
  return { show: (share, text) => bar.update(share, { text }), stop: () => bar.stop() };
}
