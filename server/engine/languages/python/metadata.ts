import { posix } from "node:path";
import { repoFromUrl, squeezeSpaces } from "../../base";
import { identifyLicence } from "../../task/licence";
import type { Tree } from "../tree";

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

/** A requirements file, with the files that it includes. */
export interface RequirementsFile {
  path: string;
  /** Every file that an install of it reads. */
  reads: string[];
  requirements: string[];
  /** Whether it installs a path of the repository, so that it can't be used before the code is there. */
  namesPaths: boolean;
  /** The names of what it takes from git repositories, also where a line gives only an address. */
  fromGit: string[];
}

const INCLUDE = /^(-r|--requirements?|-c|--constraints?)[ =]?(\S+)$/;
const NAMED = /^[a-z\d][\w.-]*\s*($|[[(<>=!~;]|@(?!\s*(file:|\.|\{)))/i;
const LOCAL_PATH = /^(-e|--editable|-f|--find-links|\.|file:|[\w.-]+\/)|@ ?(file:|\.)/;

/** Whether this is a package's name with its conditions, as opposed to an option or a path. */
export const isRequirement = (text: string): boolean => NAMED.test(text);

export const nameIn = (requirement: string): string => normalisedName(/^[\w.-]+/.exec(requirement)?.[0] ?? "");

export const isFromGit = (requirement: string): boolean => /(^|@ ?)git\+/.test(requirement);

/** A bare address is taken to hold the package that its egg or its repository is named for. */
function nameInGit(line: string): string {
  if (isRequirement(line)) return nameIn(line);
  const [, egg] = /[#&]egg=(.*)/.exec(line) ?? [];
  const repository = posix.basename(line.split("#")[0] ?? "").replace(/(\.git)?(@.*)?$/, "");
  return nameIn(egg ?? repository);
}

/** The extras of `name[a,b]` or `./path[a,b]`. */
export const extrasIn = (requirement: string): string[] =>
  (/^[^[;]*\[([^\]]*)\]/.exec(requirement)?.[1]?.match(/[\w.-]+/g) ?? []).map(normalisedName);

export async function readRequirementsFile(tree: Tree, path: string): Promise<RequirementsFile> {
  const file: RequirementsFile = { path, reads: [], requirements: [], namesPaths: false, fromGit: [] };
  async function visit(current: string, onlyConstrains: boolean): Promise<void> {
    if (file.reads.includes(current) || !tree.paths.has(current)) return;
    file.reads.push(current);
    const text = (await tree.read(current)) ?? "";
    for (const written of text.replace(/\\\r?\n/g, " ").split("\n")) {
      const line = squeezeSpaces(written.replace(/((^|\s)#|\s--hash).*/s, ""));
      const [, option = "", included] = INCLUDE.exec(line) ?? [];
      if (isFromGit(line) && !onlyConstrains) file.fromGit.push(nameInGit(line));
      if (included) await visit(posix.join(posix.dirname(current), included), onlyConstrains || /^--?c/.test(option));
      else if (LOCAL_PATH.test(line)) file.namesPaths = true;
      else if (isRequirement(line) && !onlyConstrains) file.requirements.push(line);
    }
  }
  await visit(path, false);
  return file;
}
