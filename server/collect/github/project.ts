import { z } from "zod";
import { memoised } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";
import type { RepositoryFacts } from "../rules/discovery";
import type { IssueReference } from "../rules/github/closing";
import { timeOf } from "../rules/github/time";
import { type Client, PAGE_SIZE } from "./client";
import { getRepository, pathOf } from "./repositories";
import { eventSchema, type Hit, hitSchema, type Issue, issueSchema, pullSchema, searchSchema } from "./schemas";

export const MOST_EVENTS = 3000;
/** A text can name any number of repositories, and each costs a request. */
const MOST_OTHER_NAMES = 5;
/** Only these, and no token at all, are known to be shown every cross-reference. A fine-grained one is not. */
const CLASSIC_TOKEN = /^gh[po]_/;

/** One repository for the length of one trace, in which nothing is asked twice. */
export class Project {
  readonly path: string;
  /** Whether this token's timelines may leave out the pull requests that refer to an issue. */
  readonly mayMissReferences: boolean;
  /** Search doesn't follow renames, so it is given this name. */
  private currentName: string;

  constructor(
    readonly client: Client,
    readonly repository: RepositoryFacts,
    token: string | null,
  ) {
    this.path = pathOf(repository.name);
    this.mayMissReferences = token !== null && !CLASSIC_TOKEN.test(token);
    this.currentName = repository.name;
  }

  /** A transferred issue comes from its new repository: see `owns`. */
  readonly issue = memoised((number: number) => this.client.get(`${this.path}/issues/${number}`, issueSchema));
  readonly pull = memoised((number: number) => this.client.get(`${this.path}/pulls/${number}`, pullSchema));
  readonly timeline = memoised((number: number) =>
    this.client.list(`${this.path}/issues/${number}/timeline`, z.array(eventSchema), MOST_EVENTS / PAGE_SIZE),
  );

  private readonly isOwnName = memoised(async (name: string) => {
    if (name === this.repository.name.toLowerCase()) return true;
    const named = isRepositoryName(name) ? await getRepository(this.client, name) : null;
    if (named?.github_id !== this.repository.github_id) return false;
    this.currentName = named.name;
    return true;
  });

  private readonly search = memoised(async (query: string) => {
    const address = `/search/issues?q=${encodeURIComponent(query)}&per_page=${PAGE_SIZE}`;
    const found = await this.client.get(address, searchSchema(hitSchema), { resource: "search", absent: [422] });
    return (found?.items ?? []).flatMap((item) => item ?? []);
  });

  async owns(issue: Issue): Promise<boolean> {
    if (issue.repository?.id) return issue.repository.id === this.repository.github_id;
    const name = issue.repository_url?.split("/").slice(-2).join("/") ?? this.repository.name;
    return this.isOwnName(name.toLowerCase());
  }

  /** The numbers that refer to this repository, under any name that it has had. */
  async ownNumbers(references: IssueReference[]): Promise<number[]> {
    const nameOf = ({ repo }: IssueReference): string => (repo ?? this.repository.name).toLowerCase();
    const names = new Set([this.repository.name.toLowerCase(), ...references.map(nameOf)]);
    const own = new Set<string>();
    for (const name of [...names].slice(0, 1 + MOST_OTHER_NAMES)) if (await this.isOwnName(name)) own.add(name);
    return references.filter((reference) => own.has(nameOf(reference))).map(({ number }) => number);
  }

  /** The pull requests merged, or issues closed, within these seconds. */
  during(what: "merged" | "closed", from: number, to: number): Promise<Hit[]> {
    const kind = what === "merged" ? "pr" : "issue";
    return this.search(`repo:${this.currentName} is:${kind} ${what}:${timeOf(from)}..${timeOf(to)}`);
  }

  /** The merged pull requests whose description holds this number. */
  mergedWith(number: number): Promise<Hit[]> {
    return this.search(`repo:${this.currentName} is:pr is:merged in:body ${number}`);
  }
}
