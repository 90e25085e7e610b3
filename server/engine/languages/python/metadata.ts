import { repoFromUrl } from "../../base/repository-name";
import { identifyLicence } from "../../task/licence";

/** A wheel's METADATA is kept in the workspace under the name that a source release gives it. */
export const METADATA_FILE = "PKG-INFO";

export interface PythonMetadata {
  requiresPython: string | undefined;
  /** Without those of its extras. */
  requirements: string[];
  repo: string | null;
  licence: string | null;
}

export const normalisedName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** Core metadata: e-mail headers, and then the description. */
export function parsePythonMetadata(text = ""): PythonMetadata {
  const [head = "", ...description] = text.replaceAll("\r\n", "\n").split("\n\n");
  const lines = head.replace(/\n[ \t]+/g, " ").split("\n");
  const field = (name: string): string[] =>
    lines.filter((line) => line.toLowerCase().startsWith(`${name}:`)).map((line) => line.slice(name.length + 1).trim());

  const reposIn = (texts: readonly string[]): string[] =>
    texts
      .flatMap(
        (each) =>
          each.match(/https?:\/\/(?:www\.)?git(?:hub|lab)\.com\/(?!sponsors\/|orgs\/)[\w.-]+\/[\w-]+(?:\.[\w-]+)*/g) ??
          [],
      )
      .flatMap((url) => repoFromUrl(url) ?? []);
  const ownName = normalisedName(field("name")[0] ?? "");
  // With no link of its own, only a repository of the same name is taken from the description.
  const described = reposIn(description).find((repo) => normalisedName(repo.split("/")[1] ?? "") === ownName);
  const [stated = ""] = [...field("license-expression"), ...field("license")];
  return {
    requiresPython: field("requires-python")[0],
    requirements: field("requires-dist").filter(
      (requirement) => /^\w/.test(requirement) && !/\bextra\s*==/.test(requirement),
    ),
    repo: reposIn([...field("project-url"), ...field("home-page")])[0] ?? described ?? null,
    licence: stated.length > 60 ? identifyLicence(stated) : stated.replace(/^UNKNOWN$/, "") || null,
  };
}
