import { CouldNotRun, LIMITS, megabytes } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";
import type { RepositoryFacts } from "../rules/repository";
import type { Client } from "./client";
import { contentSchema, type Repository, repositorySchema, treeSchema } from "./schemas";

const EMPTY_REPOSITORY = 409;

export function pathOf(name: string): string {
  if (!isRepositoryName(name)) throw new CouldNotRun("bad_input", "Name a repository as owner/name.");
  return `/repos/${name}`;
}

function encodePath(path: string): string {
  const parts = path.split("/").filter(Boolean);
  if (parts.includes("..")) throw new CouldNotRun("bad_input", "Give a path inside the repository, with no `..`.");
  return parts.map(encodeURIComponent).join("/");
}

export function factsOf(repository: Repository): RepositoryFacts {
  const licence = repository.license ? (repository.license.spdx_id ?? "NOASSERTION") : null;
  return {
    github_id: repository.id,
    name: repository.full_name,
    url: repository.html_url,
    clone_url: repository.clone_url,
    default_branch: repository.default_branch ?? "HEAD",
    description: repository.description ?? "",
    topics: repository.topics ?? [],
    language: repository.language ?? null,
    stars: repository.stargazers_count ?? 0,
    is_fork: repository.fork ?? false,
    is_archived: repository.archived ?? false,
    licence: licence === "NOASSERTION" ? "Other" : licence,
  };
}

export async function getRepository(client: Client, name: string): Promise<RepositoryFacts | null> {
  const repository = await client.get(pathOf(name), repositorySchema, { cached: true });
  return repository && factsOf(repository);
}

export async function listFiles(
  client: Client,
  repository: RepositoryFacts,
): Promise<{ paths: string[]; whole: boolean }> {
  const address = `${pathOf(repository.name)}/git/trees/${encodePath(repository.default_branch)}?recursive=1`;
  const found = await client.get(address, treeSchema, { cached: true, absent: [EMPTY_REPOSITORY] });
  const files = (found?.tree ?? []).filter(({ type }) => type === "blob");
  return { paths: files.map(({ path }) => path), whole: !found?.truncated };
}

export async function readFile(
  client: Client,
  { repo, path, ref }: { repo: string; path?: string; ref?: string },
): Promise<string | null> {
  const query = ref ? `?ref=${encodeURIComponent(ref)}` : "";
  const address = `${pathOf(repo)}/${path ? `contents/${encodePath(path)}` : "readme"}${query}`;
  const file = await client.get(address, contentSchema, { cached: true });
  if (!file || Array.isArray(file) || typeof file.content !== "string") return null;
  if (file.encoding === "base64") return Buffer.from(file.content, "base64").toString();

  // Over a megabyte, the content only comes raw.
  const raw = await client.bytes(address, "application/vnd.github.raw+json");
  if (raw === "over_limit")
    throw new CouldNotRun("bad_input", `That file of ${repo} is over ${megabytes(LIMITS.patchBytes)}.`);
  return raw?.toString() ?? null;
}
