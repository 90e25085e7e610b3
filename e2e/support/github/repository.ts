import { type Files, History, type MergeMethod, timeOf } from "./history";

export interface RepositoryOptions {
  /** `owner/name`. */
  name: string;
  stars?: number;
  /** The first commit. */
  files?: Files;
  readme?: string;
  description?: string;
  language?: string;
  private?: boolean;
  fork?: boolean;
  archived?: boolean;
  /** An SPDX id. MIT unless given. */
  licence?: string | null;
  topics?: string[];
  createdAt?: string;
}

export interface PullOptions {
  title?: string;
  /** By default, "Fixes #N" for each of `closes`. It is not read: `closes` and `mentions` decide what happens. */
  body?: string | null;
  closes?: number[];
  /** What closes them: the description, the message of the commit that lands, or a link made by hand. */
  closedBy?: "keyword" | "commit" | "link";
  mentions?: number[];
  method?: MergeMethod;
  /** `{}` is an empty commit. "update" lands `meanwhile`, and merges the base branch in. */
  commits: (Files | "update")[];
  /** Lands on the base branch while the pull request is open, so that its `base.sha` is stale. */
  meanwhile?: Files;
  /** Another branch than main. Merging there closes nothing. */
  into?: string;
}

interface TimelineEvent {
  event: string;
  at: number;
  commit?: string;
  source?: Issue;
}

export interface Pull {
  into: string;
  baseSha: string;
  head: string;
  /** The base branch just before the merge. */
  before: string;
  merged: { at: number; commit: string } | null;
}

export interface Issue {
  repository: Repository;
  number: number;
  title: string;
  body: string | null;
  labels: string[];
  closedAt: number | null;
  reason: string | null;
  updatedAt: number;
  timeline: TimelineEvent[];
  pull?: Pull;
  movedTo?: Issue;
}

/** Time on the stand-in, in seconds. Each action takes a minute, unless the clock is stopped. */
export class Clock {
  stopped = false;
  constructor(public now: number) {}

  tick(): number {
    if (!this.stopped) this.now += 60;
    return this.now;
  }
}

export class Repository {
  name: string;
  readonly formerNames: string[] = [];
  readonly issues: Issue[] = [];
  readonly createdAt: string;
  private readonly startedAt: number;
  private madeHistory: History | null = null;

  constructor(
    readonly id: number,
    readonly options: RepositoryOptions,
    private readonly server: { url: string; clock: Clock },
  ) {
    this.name = options.name;
    this.startedAt = server.clock.now;
    // Spread over the years, so that a search can be sliced by date.
    this.createdAt = options.createdAt ?? timeOf(Date.UTC(2020, 0) / 1000 + ((id * 3_700_001) % 120_000_000));
  }

  get url(): string {
    return `${this.server.url}/${this.name}`;
  }

  get cloneUrl(): string {
    return `${this.url}.git`;
  }

  private get firstFiles(): Files {
    const { readme, files } = this.options;
    return { ...(readme !== undefined && { "README.md": readme }), ...files };
  }

  /** Made on first use, so a repository with no commits of its own costs next to nothing. */
  get history(): History {
    if (!this.madeHistory) {
      this.madeHistory = new History();
      this.madeHistory.write("main", null, [{ message: "Start", files: this.firstFiles, at: this.startedAt }]);
    }
    return this.madeHistory;
  }

  paths(): string[] {
    if (!this.madeHistory) return Object.keys(this.firstFiles).sort();
    return this.history.text("ls-tree", "-r", "--name-only", "-z", "main").split("\0").filter(Boolean);
  }

  read(path: string, ref = "main"): Buffer | null {
    if (!this.madeHistory && ref === "main") {
      const content = this.firstFiles[path] ?? null;
      return content === null ? null : Buffer.from(content);
    }
    try {
      return this.history.run(["cat-file", "blob", `${this.history.find(ref)}:${path}`]);
    } catch {
      return null;
    }
  }

  /** Also transfers it, given another owner. */
  rename(name: string): void {
    this.formerNames.push(this.name);
    this.name = name;
  }

  issue(number: number): Issue {
    const issue = this.issues[number - 1];
    if (!issue) throw new Error(`${this.name} has no issue #${number}.`);
    return issue;
  }

  /** Gives its number. */
  addIssue({
    title = "A bug",
    body = null,
    labels = [],
    closed = false,
  }: {
    title?: string;
    body?: string | null;
    labels?: string[];
    closed?: boolean;
  } = {}): number {
    const number = this.issues.length + 1;
    const updatedAt = this.server.clock.tick();
    this.issues.push({
      repository: this,
      number,
      title,
      body,
      labels,
      closedAt: null,
      reason: null,
      updatedAt,
      timeline: [],
    });
    if (closed) this.closeIssue(number);
    return number;
  }

  closeIssue(number: number, { reason = "completed", commit }: { reason?: string; commit?: string } = {}): void {
    this.close(number, this.server.clock.tick(), commit).reason = reason;
  }

  reopenIssue(number: number): void {
    Object.assign(this.record(number, { event: "reopened" }), { closedAt: null, reason: "reopened" });
  }

  comment(number: number): void {
    this.record(number, { event: "commented" });
  }

  /** Shows an issue or pull request, which may be another repository's, in this issue's timeline. */
  crossReference(number: number, source: Issue): void {
    this.record(number, { event: "cross-referenced", source });
  }

  /** Gives its number in the other repository. */
  transferIssue(number: number, to: Repository): number {
    const issue = this.issue(number);
    issue.movedTo = to.issue(to.addIssue({ ...issue, closed: issue.closedAt !== null }));
    return issue.movedTo.number;
  }

  /** Pushes straight to a branch, and gives the commit. */
  push(files: Files, message = "Change something else", branch = "main"): string {
    return this.history.write(branch, this.history.find(branch), [{ message, files, at: this.server.clock.tick() }]);
  }

  /** Opens a pull request and leaves it unmerged. Gives its number. */
  openPull({
    title = "Fix a bug",
    closes = [],
    closedBy = "keyword",
    mentions = [],
    commits,
    meanwhile,
    into = "main",
    ...given
  }: PullOptions): number {
    const claimed = closedBy === "keyword" ? closes : [];
    const lines = [...claimed.map((issue) => `Fixes #${issue}`), ...mentions.map((issue) => `See #${issue}`)];
    const number = this.addIssue({ title, body: given.body === undefined ? lines.join("\n") || null : given.body });
    const { history } = this;
    if (!history.find(into)) history.run(["branch", into, "main"]);
    const baseSha = history.find(into) as string;
    const before = meanwhile ? this.push(meanwhile, undefined, into) : baseSha;
    const written = commits.map((files, index) => ({
      at: this.server.clock.tick(),
      ...(files === "update"
        ? { message: `Merge branch '${into}'`, files: meanwhile ?? {}, merge: into }
        : { message: index === 0 ? title : `Follow up (${index})`, files }),
    }));
    const head = history.write(`pull-${number}`, baseSha, written);
    this.issue(number).pull = { into, baseSha, head, before, merged: null };
    for (const issue of [...claimed, ...mentions]) this.crossReference(issue, this.issue(number));
    if (closedBy === "link") for (const linked of [...closes, number]) this.record(linked, { event: "connected" });
    return number;
  }

  /** Opens and merges a pull request. `buggy` and `fix` are the base branch just before and after. */
  mergeFix(options: PullOptions): { pull: number; buggy: string; fix: string } {
    const { closes = [], closedBy, method = "squash" } = options;
    const number = this.openPull(options);
    const { title, pull } = this.issue(number) as Issue & { pull: Pull };
    const subject = method === "merge" ? `Merge pull request #${number}\n\n${title}` : `${title} (#${number})`;
    const trailers = closedBy === "commit" ? closes.map((issue) => `\n\nFixes #${issue}`).join("") : "";
    const at = this.server.clock.tick();
    const fix = this.history.merge(pull.head, pull.into, method, subject + trailers, at);
    pull.merged = { at, commit: fix };
    this.close(number, at);
    if (pull.into === "main")
      for (const issue of closes) this.close(issue, at + 1, closedBy === "commit" ? fix : undefined);
    return { pull: number, buggy: pull.before, fix };
  }

  private close(number: number, at: number, commit?: string): Issue {
    return Object.assign(this.record(number, { event: "closed", commit }, at), { closedAt: at, reason: "completed" });
  }

  private record(number: number, event: Omit<TimelineEvent, "at">, at = this.server.clock.tick()): Issue {
    const issue = this.issue(number);
    issue.timeline.push({ ...event, at });
    issue.updatedAt = at;
    return issue;
  }
}
