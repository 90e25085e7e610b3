import { LIMITS, MEGABYTE } from "../../engine/base";

/** Files count at any size, since a small archive can unpack to a large one. */
export function isUpload({ headers }: Request): boolean {
  return (
    headers.get("content-type")?.startsWith("multipart/") ||
    headers.has("transfer-encoding") ||
    Number(headers.get("content-length")) > MEGABYTE
  );
}

interface Waiter {
  sender: string;
  admit(): void;
}

/** Uploads are held in memory, so they take turns. A sender has one turn at a time, so a slow one can't block the rest. */
export class UploadLine {
  private readonly sending = new Set<string>();
  private readonly waiting = new Set<Waiter>();

  /** Null if the sender has too many waiting, has waited too long or has left. */
  async inTurn<Result>(sender: string, signal: AbortSignal, upload: () => Promise<Result>): Promise<Result | null> {
    if (!(await this.awaitTurn(sender, signal))) return null;
    try {
      return await upload();
    } finally {
      this.sending.delete(sender);
      this.admitNext();
    }
  }

  private async awaitTurn(sender: string, signal: AbortSignal): Promise<boolean> {
    if ([...this.waiting].filter((each) => each.sender === sender).length >= LIMITS.uploadsWaiting) return false;
    return new Promise((resolve) => {
      const end = (isAdmitted: boolean): void => {
        clearTimeout(timer);
        this.waiting.delete(waiter);
        resolve(isAdmitted);
      };
      const waiter = { sender, admit: () => end(true) };
      const timer = setTimeout(() => end(false), LIMITS.uploadWaitSeconds * 1000);
      signal.addEventListener("abort", () => end(false), { once: true });
      this.waiting.add(waiter);
      this.admitNext();
    });
  }

  private admitNext(): void {
    for (const { sender, admit } of this.waiting) {
      if (this.sending.size >= LIMITS.uploadsAtOnce) return;
      if (this.sending.has(sender)) continue;
      this.sending.add(sender);
      admit();
    }
  }
}
