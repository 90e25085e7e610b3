const PIECES_AT_ONCE = 4096;

/** Joins millions of short texts. Kept apart, or joined with +, each would take many times its own size. */
export class TextBuilder {
  private joined = "";
  private pieces: string[] = [];

  add(piece: string): void {
    if (this.pieces.push(piece) >= PIECES_AT_ONCE) this.text();
  }

  text(): string {
    this.joined += this.pieces.join("");
    this.pieces = [];
    return this.joined;
  }
}
