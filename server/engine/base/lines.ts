const NEWLINE = 0x0a;

/** Cuts a stream of bytes into lines, in constant memory. Empty lines are left out. */
export class LineSplitter {
  private readonly unfinished: Buffer;
  /** Goes on counting when the line no longer fits. */
  private unfinishedBytes = 0;

  /** `onLine` is given null for a line over the limit. It must not keep a line, whose bytes are used again. */
  constructor(
    private readonly limitBytes: number,
    private readonly onLine: (line: Buffer | null) => void,
  ) {
    this.unfinished = Buffer.alloc(limitBytes);
  }

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.unfinishedBytes > 0) {
        this.hold(chunk.subarray(start, end));
        this.finishLine();
      } else if (end > start) this.onLine(end - start > this.limitBytes ? null : chunk.subarray(start, end));
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
  }

  end(): void {
    if (this.unfinishedBytes > 0) this.finishLine();
  }

  private hold(piece: Buffer): void {
    if (this.unfinishedBytes + piece.length <= this.limitBytes) this.unfinished.set(piece, this.unfinishedBytes);
    this.unfinishedBytes += piece.length;
  }

  private finishLine(): void {
    this.onLine(this.unfinishedBytes > this.limitBytes ? null : this.unfinished.subarray(0, this.unfinishedBytes));
    this.unfinishedBytes = 0;
  }
}
