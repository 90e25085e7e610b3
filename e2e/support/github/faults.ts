import { type Answer, failure } from "./answers";

/** Matched against the decoded path and query. A string may be any part of it. */
export type Match = string | RegExp;

export type Fault = "error" | "drop" | "secondary" | { retryAfter: number | string } | Answer;

export interface Hold {
  /** Settles when the request has come in. */
  reached: Promise<void>;
  /** Lets it be answered, from the state of that moment. */
  release(): void;
}

export const matches = (match: Match, path: string): boolean =>
  typeof match === "string" ? path.includes(match) : path.search(match) >= 0;

const SECONDARY = failure(
  403,
  "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
);

/** Trouble that a test has ordered for requests to come. */
export class Faults {
  private readonly faults: { match: Match; fault: Fault; times: number }[] = [];
  private readonly holds: { match: Match; arrive(): void; released: Promise<void> }[] = [];

  fail(match: Match, fault: Fault, times: number): void {
    this.faults.push({ match, fault, times });
  }

  hold(match: Match): Hold {
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    return { reached: new Promise((arrive) => this.holds.push({ match, arrive, released })), release };
  }

  /** Waits while the request is held, and then gives its fault, if it has one. */
  async meet(path: string): Promise<Answer | "drop" | null> {
    const held = this.holds.findIndex(({ match }) => matches(match, path));
    const [hold] = held < 0 ? [] : this.holds.splice(held, 1);
    hold?.arrive();
    await hold?.released;

    const due = this.faults.find(({ match, times }) => times > 0 && matches(match, path));
    if (!due) return null;
    due.times -= 1;
    const { fault } = due;
    if (fault === "error") return failure(500, "Server Error");
    if (fault === "secondary") return SECONDARY;
    if (fault === "drop" || "status" in fault) return fault;
    return { ...SECONDARY, headers: { "retry-after": String(fault.retryAfter) } };
  }
}
