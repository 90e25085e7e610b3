import { posix } from "node:path";
import type { Tree } from "../tree";
import type { Command } from "./ci-commands";
import { normalisedName } from "./metadata";
import { extrasIn, isRequirement, nameIn } from "./requirements";

/** What CI installs before it tests. */
export interface CiInstalls {
  extras: string[];
  groups: string[];
  allExtras: boolean;
  allGroups: boolean;
  allPackages: boolean;
  files: string[];
  /** Folders of the repository. */
  folders: string[];
  packages: string[];
}

// They install or drive the tests, which a recipe does itself.
const TOOLING = /^(pip|uv|poetry.*|pdm|hatch|pipenv|pipx|virtualenv|tox.*|nox|build|twine|wheel|pre-commit|codecov)$/;
const TAKES_A_VALUE =
  /^(-[rcifptCEG]|--(requirements?|constraints?|extras?|group|only-group|with|only|python|.*index.*|find-links|.*-binary|.*strategy|resolution|prerelease|target|timeout|retries|.*-backend|.*-package|exclude-newer|cache-dir|progress-bar|trusted-host|root-user-action|use-feature|use-deprecated|config-settings?|link-mode|prefix|root|src|log|report|platform|python-\w+|overrides?))$/;
const REDIRECTION = /\0[\d&]?[<>].*/s;

const listIn = (value: string): string[] => (value.match(/[\w.-]+/g) ?? []).map(normalisedName);

export function installsOf(tree: Tree, commands: readonly Command[]): CiInstalls {
  const found: CiInstalls = {
    extras: [],
    groups: [],
    files: [],
    folders: [],
    packages: [],
    allExtras: false,
    allGroups: false,
    allPackages: false,
  };
  for (const { words, folder } of commands) {
    const [, tool, written] =
      /(?:^|[\0/])(pip|uv|poetry|pdm)3?\0(?:install|sync|run)\0(.*)/s.exec(words.join("\0").replace(REDIRECTION, "")) ??
      [];
    const args = (written?.split("\0") ?? []).flatMap((each) => /^(--[\w-]+)=(.*)/.exec(each)?.slice(1) ?? each);
    for (const [index, argument] of args.entries()) {
      const option = args[index - 1] ?? "";
      if (argument === "--all-extras") found.allExtras = true;
      else if (argument === "--all-groups") found.allGroups = true;
      else if (argument === "--all-packages") found.allPackages = true;
      else if (/^(-E|--extras?)$/.test(option)) found.extras.push(...listIn(argument));
      else if (option === "--with" && tool === "uv") found.packages.push(argument);
      else if (/^(-G|--(group|only-group|with|only))$/.test(option)) found.groups.push(...listIn(argument));
      else if (tool !== "pip") continue;
      else if (/^(-r|--requirements?)$/.test(option)) found.files.push(posix.join(folder, argument));
      else if (TAKES_A_VALUE.test(option)) continue;
      else if (/^(\.|[\w-]+\/)/.test(argument) || /^(-e|--editable)$/.test(option)) {
        found.folders.push(posix.join(folder, argument.replace(/\[.*/, "")).replace(/\/$/, ""));
        found.extras.push(...extrasIn(argument));
      } else found.packages.push(argument);
    }
  }
  const isLibrary = (each: string): boolean =>
    isRequirement(each) && !/[$@]|\.(whl|gz|txt)$/.test(each) && !TOOLING.test(nameIn(each));
  return {
    ...found,
    files: found.files.filter((path) => tree.paths.has(path)),
    packages: found.packages.filter(isLibrary),
  };
}
