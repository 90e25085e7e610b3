import { execFileSync } from "node:child_process";
import { temporaryFolder } from "../cli";

/** Content by path. Null deletes the file. */
export type Files = Record<string, string | Buffer | null>;
export type MergeMethod = "merge" | "squash" | "rebase";

export interface NewCommit {
  message: string;
  files: Files;
  /** A branch to merge in. `files` must then hold what it brings. */
  merge?: string;
  at: number;
}

export const GIT_ENV = {
  PATH: process.env.PATH,
  NODE_ENV: "test",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
} as const;

export const timeOf = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(".000", "");

const dataOf = (content: string | Buffer): (string | Buffer)[] => [
  `data ${Buffer.byteLength(content)}\n`,
  content,
  "\n",
];

/** A real git repository. Times are in seconds. */
export class History {
  readonly path = temporaryFolder();

  constructor() {
    this.run(["init", "--quiet", "--initial-branch=main"]);
  }

  run(args: string[], { at = 0, input }: { at?: number; input?: Buffer } = {}): Buffer {
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "GitHub"],
      [`GIT_${role}_EMAIL`, "github@localhost"],
      [`GIT_${role}_DATE`, `@${at} +0000`],
    ]);
    const env = { ...GIT_ENV, ...Object.fromEntries(identity) };
    return execFileSync("git", ["-c", "gc.auto=0", ...args], {
      cwd: this.path,
      env,
      input,
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
  }

  text(...args: string[]): string {
    return this.run(args).toString();
  }

  /** The hash of a commit, or null where there is none. */
  find(ref: string): string | null {
    try {
      return this.text("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`).trim();
    } catch {
      return null;
    }
  }

  /** Writes any number of commits with one process, and gives the last. */
  write(branch: string, from: string | null, commits: NewCommit[]): string {
    const stream = commits.flatMap(({ message, files, merge, at }, index) => [
      `commit refs/heads/${branch}\ncommitter Test <test@localhost> ${at} +0000\n`,
      ...dataOf(`${message}\n`),
      index === 0 && from ? `from ${from}\n` : "",
      merge ? `merge ${this.find(merge)}\n` : "",
      ...Object.entries(files).flatMap(([path, content]) =>
        content === null
          ? [`D ${JSON.stringify(path)}\n`]
          : [`M 100644 inline ${JSON.stringify(path)}\n`, ...dataOf(content)],
      ),
    ]);
    this.run(["fast-import", "--quiet"], { input: Buffer.concat(stream.map((part) => Buffer.from(part))) });
    return this.find(branch) as string;
  }

  /** As GitHub's three buttons do. Gives the new tip of `into`. */
  merge(head: string, into: string, method: MergeMethod, message: string, at: number): string {
    const git = (...args: string[]): Buffer => this.run(args, { at });
    git("checkout", "--quiet", "--force", "--detach", method === "rebase" ? head : into);
    if (method === "rebase") git("rebase", "--quiet", "--force-rebase", "--no-keep-empty", into);
    else if (method === "merge") git("merge", "--quiet", "--no-ff", "--message", message, head);
    else {
      git("merge", "--quiet", "--squash", head);
      git("commit", "--quiet", "--message", message);
    }
    git("checkout", "--quiet", "-B", into);
    if (into !== "main") git("symbolic-ref", "HEAD", "refs/heads/main");
    return this.find(into) as string;
  }

  /** Commits in the shape that the API lists them. */
  log(...args: string[]) {
    const records = this.text("log", "-z", "--format=%H%n%P%n%at%n%ct%n%B", ...args, "--").split("\0");
    return records.filter(Boolean).map((record) => {
      const [sha = "", parents = "", authored, committed, ...message] = record.split("\n");
      return {
        sha,
        parents: parents.split(" ").flatMap((parent) => (parent ? [{ sha: parent }] : [])),
        commit: {
          message: message.join("\n").trimEnd(),
          author: { date: timeOf(Number(authored)) },
          committer: { date: timeOf(Number(committed)) },
        },
      };
    });
  }

  /** Changed files in the shape that the API lists them. */
  changes(range: string) {
    const names = this.text("diff", "--name-status", "-z", range).split("\0");
    const sections = this.text("diff", range).split(/^(?=diff --git )/m);
    return sections.filter(Boolean).map((section) => {
      const status = { A: "added", D: "removed", R: "renamed" }[names.shift()?.[0] as "A"] ?? "modified";
      const previous_filename = status === "renamed" ? names.shift() : undefined;
      const hunks = section.includes("\n@@ ") ? section.slice(section.indexOf("\n@@ ") + 1, -1) : "";
      const changes = hunks.match(/^[+-]/gm)?.length ?? 0;
      const patch = hunks && hunks.length < 2 ** 20 ? hunks : undefined;
      return { filename: names.shift(), previous_filename, status, changes, patch };
    });
  }
}
