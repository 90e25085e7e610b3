import { posix } from "node:path";
import { squeezeSpaces } from "../../base/text";
import type { Tree } from "../tree";
import { normalisedName } from "./metadata";

/** A requirements file, with the files that it includes. */
export interface RequirementsFile {
  path: string;
  /** Every file that an install of it reads. */
  reads: string[];
  requirements: string[];
  /** Whether it installs a path of the repository, so that it can't be used before the code is there. */
  namesPaths: boolean;
}

const INCLUDE = /^(-r|--requirements?|-c|--constraints?)[ =]?(\S+)$/;
const NAMED = /^[a-z\d][\w.-]*\s*($|[[(<>=!~;]|@(?!\s*(file:|\.|\{)))/i;
const LOCAL_PATH = /^(-e|--editable|-f|--find-links|\.|file:|[\w.-]+\/)|@ ?(file:|\.)/;

/** Whether this is a package's name with its conditions, as opposed to an option or a path. */
export const isRequirement = (text: string): boolean => NAMED.test(text);

export const nameIn = (requirement: string): string => normalisedName(/^[\w.-]+/.exec(requirement)?.[0] ?? "");

/** The extras of `name[a,b]` or `./path[a,b]`. */
export const extrasIn = (requirement: string): string[] =>
  (/^[^[;]*\[([^\]]*)\]/.exec(requirement)?.[1]?.match(/[\w.-]+/g) ?? []).map(normalisedName);

export async function readRequirementsFile(tree: Tree, path: string): Promise<RequirementsFile> {
  const file: RequirementsFile = { path, reads: [], requirements: [], namesPaths: false };
  async function visit(current: string, onlyConstrains: boolean): Promise<void> {
    if (file.reads.includes(current) || !tree.paths.has(current)) return;
    file.reads.push(current);
    const text = (await tree.read(current)) ?? "";
    for (const written of text.replace(/\\\r?\n/g, " ").split("\n")) {
      const line = squeezeSpaces(written.replace(/((^|\s)#|\s--hash).*/s, ""));
      const [, option = "", included] = INCLUDE.exec(line) ?? [];
      if (included) await visit(posix.join(posix.dirname(current), included), onlyConstrains || /^--?c/.test(option));
      else if (LOCAL_PATH.test(line)) file.namesPaths = true;
      else if (isRequirement(line) && !onlyConstrains) file.requirements.push(line);
    }
  }
  await visit(path, false);
  return file;
}
