import { z } from "zod";
import { memoised } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";
import type { IssueReference } from "../rules/github/closing-keywords";
import { timeOf } from "../rules/github/time";
import type { RepositoryFacts } from "../rules/repository";
import { type Client, PAGE_SIZE } from "./client";
import { getRepository, pathOf } from "./repositories";
import type { Hit, Issue, IssueEvent, Pull } from "./schemas";
import { eventSchema, hitSchema, issueSchema, pullSchema, searchSchema } from "./schemas";

/** One repository for the length of one trace, in which nothing is asked twice. */
export interface Project {
  client: Client;
  repository: RepositoryFacts;
  path: string;
  /** A transferred issue comes from its new repository: see `owns`. */
  issue(number: number): Promise<Issue | null>;
  pull(number: number): Promise<Pull | null>;
  timeline(number: number): Promise<IssueEvent[]>;
  owns(issue: Issue): Promise<boolean>;
  /** The numbers that refer to this repository, under any name that it has had. */
  ownNumbers(references: IssueReference[]): Promise<number[]>;
  /** The pull requests merged, or issues closed, within these seconds. */
  during(what: "merged" | "closed", from: number, to: number): Promise<Hit[]>;
  /** The merged pull requests whose description holds this number. */
  mergedWith(number: number): Promise<Hit[]>;
  /** Whether this token's timelines may leave out the pull requests that refer to an issue. */
  mayMissReferences: boolean;
}

export const MOST_EVENTS = 3000;
/** A text can name any number of repositories, and each costs a request. */
const MOST_OTHER_NAMES = 5;
/** Only these, and no token at all, are known to be shown every cross-reference. A fine-grained one is not. */
const CLASSIC_TOKEN = /^gh[po]_/;

export function openProject(client: Client, repository: RepositoryFacts, token: string | null): Project {
  const path = pathOf(repository.name);
  let currentName = repository.name;
  const isOwnName = memoised(async (name: string) => {
    if (name === repository.name.toLowerCase()) return true;
    const named = isRepositoryName(name) ? await getRepository(client, name) : null;
    if (named?.github_id !== repository.github_id) return false;
    currentName = named.name;
    return true;
  });
  const search = memoised(async (query: string) => {
    const address = `/search/issues?q=${encodeURIComponent(query)}&per_page=${PAGE_SIZE}`;
    const found = await client.get(address, searchSchema(hitSchema), {
      resource: "search",
      absent: [422],
    });
    return (found?.items ?? []).flatMap((item) => item ?? []);
  });

  return {
    client,
    repository,
    path,
    mayMissReferences: token !== null && !CLASSIC_TOKEN.test(token),
    issue: memoised((number: number) => client.get(`${path}/issues/${number}`, issueSchema)),
    pull: memoised((number: number) => client.get(`${path}/pulls/${number}`, pullSchema)),
    timeline: memoised((number: number) =>
      client.list(`${path}/issues/${number}/timeline`, z.array(eventSchema), MOST_EVENTS / PAGE_SIZE),
    ),

    async owns(issue) {
      if (issue.repository?.id) return issue.repository.id === repository.github_id;
      const name = issue.repository_url?.split("/").slice(-2).join("/") ?? repository.name;
      return isOwnName(name.toLowerCase());
    },

    async ownNumbers(references) {
      const nameOf = ({ repo }: IssueReference): string => (repo ?? repository.name).toLowerCase();
      const names = new Set([repository.name.toLowerCase(), ...references.map(nameOf)]);
      const own = new Set<string>();
      for (const name of [...names].slice(0, 1 + MOST_OTHER_NAMES)) if (await isOwnName(name)) own.add(name);
      return references.filter((reference) => own.has(nameOf(reference))).map(({ number }) => number);
    },

    // Search doesn't follow renames.
    during: (what, from, to) =>
      search(`repo:${currentName} is:${what === "merged" ? "pr" : "issue"} ${what}:${timeOf(from)}..${timeOf(to)}`),
    mergedWith: (number) => search(`repo:${currentName} is:pr is:merged in:body ${number}`),
  };
}
