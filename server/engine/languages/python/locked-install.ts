import { posix } from "node:path";
import { continued, word, words } from "../../base/shell";
import type { Step } from "../recipe";
import { type Lockfile, memberOf, withDependencies } from "./lockfile";
import { nameIn } from "./requirements";
import { type Part, requirementsOf, type Selection } from "./selection";
import { INSTALL, UV } from "./uv";
import { WITHOUT_WITHDRAWN } from "./withdrawn";

/** The step that installs from a lockfile, and the names of what it installs. It holds no date, so that it is shared. */
export interface LockedInstall {
  step: Step;
  names: Set<string>;
}

const WHY = "Dependencies, as the lockfile pins them.";
const PINS = "../env/locked.txt";
// A build such as 2.1+cpu is only on its maker's index.
const WITHOUT_LOCAL_VERSIONS = `sed -E 's/(==[0-9][^ +;]*)[+][^ ;]+/\\1/'`;
// A package that is locked once for each range of Pythons may have any version from the first to the last.
const POETRY_PINS = [
  `/^\\[/ { listed = /^\\[\\[package]]/ }`,
  `listed && /^name = / { name = $2 }`,
  `listed && /^version = / { sub(/[+].*/, "", $2); if (!(name in first)) first[name] = $2; last[name] = $2 }`,
  `END { for (name in first) print name (first[name] == last[name] ? "==" : ">=" first[name] ",<=") last[name] }`,
].join(" ");

/** What `uv export` is asked for one part. A lockfile may be older than an extra or a group. */
function exportOf(lock: Lockfile, part: Part): { options: string[]; names: string[] } | undefined {
  const member = memberOf(lock, part.project);
  const isBareRoot = !part.project.name && part.project.folder === lock.folder;
  if (isBareRoot && part.groups.length > 0) {
    return { options: part.groups.map((name) => `--only-group=${name}`), names: requirementsOf(part).map(nameIn) };
  }
  if (!member) return undefined;
  const extras = part.extras.filter((name) => Object.hasOwn(member["optional-dependencies"], name));
  const groups = part.groups.filter((name) => Object.hasOwn(member["dev-dependencies"], name));
  if (part.onlyGroups && groups.length === 0) return undefined;
  return {
    options: [
      `--package=${member.name}`,
      ...extras.map((name) => `--extra=${name}`),
      ...groups.map((name) => `--${part.onlyGroups ? "only-" : ""}group=${name}`),
    ],
    names: [
      ...(part.onlyGroups ? [] : member.dependencies),
      ...extras.flatMap((name) => member["optional-dependencies"][name] ?? []),
      ...groups.flatMap((name) => member["dev-dependencies"][name] ?? []),
    ],
  };
}

function fromUv(lock: Lockfile, { parts }: Selection, excludeOwn: string): LockedInstall | undefined {
  const exports = parts.flatMap((part) => exportOf(lock, part) ?? []);
  if (exports.length === 0) return undefined;
  const command = `${UV} export ${word(`--project=./${lock.folder}`)} --frozen --no-default-groups --no-emit-local --no-hashes --no-annotate`;
  const run = continued([
    ...exports.map(({ options }, index) => `${index > 0 ? "&& " : ""}${command} ${words(options)} >>${PINS}.all`),
    `&& ${WITHOUT_LOCAL_VERSIONS} ${PINS}.all >${PINS}`,
    `&& ${INSTALL} --compile-bytecode ${excludeOwn} --no-deps --requirements ${PINS}`,
  ]);
  const names = exports.flatMap((each) => each.names);
  const members = parts.flatMap(({ project }) => (memberOf(lock, project) ? project.folder : []));
  const manifests = [...new Set([lock.folder, ...members])].map((folder) => posix.join(folder, "pyproject.toml"));
  return {
    step: { why: WHY, run, needs: [...manifests, lock.path] },
    names: withDependencies(lock, names),
  };
}

/** Poetry itself refuses a lockfile that is out of date, so uv installs by name, held to the locked versions. */
function fromPoetry(lock: Lockfile, { parts, ownNames }: Selection, excludeOwn: string): LockedInstall | undefined {
  const isLocked = (name: string): boolean =>
    !ownNames.includes(name) && lock.packages.some((each) => each.name === name);
  const requirements = parts.flatMap(requirementsOf).filter((each) => isLocked(nameIn(each)));
  if (requirements.length === 0) return undefined;
  const withoutRanges = requirements.map((each) =>
    each.replace(/^([\w.-]+(?![\w.-]) ?(?:\[[^\]]*\])?)[^;@]*(?=;|$)/, "$1"),
  );
  const run = continued([
    `awk -F'"' ${word(POETRY_PINS)} ${word(`./${lock.path}`)} >${PINS}`,
    `&& ${WITHOUT_WITHDRAWN} ${INSTALL} --compile-bytecode ${excludeOwn} --constraints ${PINS}`,
    ...[...new Set(withoutRanges)].sort().map(word),
  ]);
  return { step: { why: WHY, run, needs: [lock.path] }, names: new Set(requirements.map(nameIn)) };
}

export function lockedInstall(lock: Lockfile, selection: Selection, excludeOwn: string): LockedInstall | undefined {
  return (lock.tool === "uv" ? fromUv : fromPoetry)(lock, selection, excludeOwn);
}
